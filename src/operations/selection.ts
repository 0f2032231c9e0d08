// Selects objects by kubectl's TYPE/NAME arguments, which is the job of cli-runtime's resource.Builder.
import type { ApiResource, Client } from '../client/client.js';
import { findResource, findResources } from '../client/discovery/rest-mapper.js';
import type { CallOptions, ListOptions } from '../client/options.js';
import { isMissingPath } from '../client/requests/api-error.js';
import { readEach, type ResourceSelection } from '../client/verbs/read-each.js';
import { isApiError, KeelsonError } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { checkOptions } from '../core/options.js';

/** A resource type as a user wrote it, such as `deploy`. Without a name, it stands for every object of the type. */
export interface ResourceArg {
  type: string;
  name?: string | undefined;
}

/** What `readSelection` takes. The selectors, `allNamespaces` and `pageSize` apply to the kinds that are listed. */
export interface ReadSelectionOptions extends Omit<ListOptions, 'metadataOnly' | 'namespace'> {
  /** Reads this subresource of each named object, such as `scale`. */
  subresource?: string | undefined;
  /** Skips a named object that does not exist. */
  ignoreNotFound?: boolean | undefined;
  /**
   * Receives the error for each object or kind that the server refuses or does not know, and the others are still
   * returned. Without it, the first such error is thrown. Any other failure, such as a network error, is always thrown.
   */
  onError?: ((error: KeelsonError) => void) | undefined;
}

/** One object that `readSelection` has read. */
export interface SelectedObject {
  /** What the server sent. With `subresource`, it may be of another kind, such as a `Scale`. */
  object: KubeObject;
  /** Names the selected object, for a later write. */
  target: KubeObjectInput;
}

export const READ_SELECTION_OPTIONS: readonly string[] =
  'labelSelector fieldSelector allNamespaces pageSize subresource ignoreNotFound onError signal timeoutMs'.split(' ');

/**
 * Parses arguments in any of kubectl's forms: `TYPE`, `TYPE,TYPE`, `TYPE NAME…` or `TYPE/NAME…`. It needs no cluster.
 *
 * @example
 * parseResourceArgs(['deploy,svc', 'web']); // [{ type: 'deploy', name: 'web' }, { type: 'svc', name: 'web' }]
 */
export function parseResourceArgs(words: readonly string[]): ResourceArg[] {
  if (!Array.isArray(words) || words.length === 0)
    throw new KeelsonError('expected a list of arguments that begins with TYPE or TYPE/NAME');
  const given: readonly string[] = words;
  const args = given.some((word) => word.includes('/')) ? given.map(parseTypeSlashName) : parseTypesAndNames(given);
  if (args.some(({ type }) => type === '')) throw new KeelsonError(`a type is empty in "${given.join(' ')}"`);
  if (args.some(({ name }) => name === '')) throw new KeelsonError('a name is empty');
  return args;
}

function parseTypesAndNames([types = '', ...names]: readonly string[]): ResourceArg[] {
  const distinct = [...new Set(types.split(','))];
  return distinct.flatMap((type) => (names.length > 0 ? names.map((name) => ({ type, name })) : [{ type }]));
}

function parseTypeSlashName(word: string): ResourceArg {
  const [type = '', name, extra] = word.split('/');
  if (name && extra === undefined) return { type, name };
  throw new KeelsonError(`expected each argument to be TYPE/NAME, but one is "${word}"`);
}

/**
 * Maps each type to a kind, by the server's discovery. A type without a name may also be a category, such as `all`.
 * A type that the server lacks is an `UnknownKindError`.
 *
 * @example
 * const selection = await resolveResourceArgs(kube, parseResourceArgs(['deploy/web', 'cm/settings']));
 */
export async function resolveResourceArgs(
  kube: Client,
  args: readonly ResourceArg[],
  options: CallOptions = {},
): Promise<ResourceSelection> {
  const served = await kube.discover(options);
  const named = args.flatMap(({ type, name }) => {
    if (name === undefined) return [];
    const { apiVersion, kind } = findResource(served, type);
    return [{ apiVersion, kind, metadata: { name } }];
  });
  const kinds = args.flatMap(({ type, name }) => (name === undefined ? findResources(served, type) : []));
  return { named, kinds: [...new Set(kinds)] };
}

/**
 * Gets the named objects and lists the kinds, several at once. The results keep the selection's order.
 *
 * @example
 * for (const { object } of await readSelection(kube, selection, { ignoreNotFound: true })) console.log(object);
 */
export async function readSelection(
  kube: Client,
  selection: ResourceSelection,
  options: ReadSelectionOptions = {},
): Promise<SelectedObject[]> {
  checkOptions('readSelection', options, READ_SELECTION_OPTIONS);
  const found = await readWithOptions<SelectedObject[]>(selection, options, {
    get: async (target, getOptions) => [{ object: await kube.get<KubeObject>(target, getOptions), target }],
    list: async (kind, listOptions) =>
      (await kube.list(kind, listOptions)).items.map((object) => ({ object, target: object })),
  });
  return found.flat();
}

interface Readers<Found> {
  get: (target: KubeObjectInput, options: CallOptions & { subresource: string | undefined }) => Promise<Found>;
  list: (kind: ApiResource, options: Omit<ListOptions, 'metadataOnly'>) => Promise<Found>;
}

/** `readEach` under the options of `readSelection`: it passes them to the readers, and treats refusals as they ask. */
export async function readWithOptions<Found>(
  selection: ResourceSelection,
  { subresource, ignoreNotFound, onError, ...listOptions }: ReadSelectionOptions,
  { get, list }: Readers<Found>,
): Promise<Found[]> {
  if (subresource !== undefined && selection.kinds.length > 0) throw new KeelsonError('a subresource needs a name');
  const { signal, timeoutMs } = listOptions;
  const results = await readEach(selection, {
    get: (target) => get(target, { subresource, signal, timeoutMs }),
    list: (kind) => list(kind, listOptions),
  });
  return results.flatMap((result) => {
    if ('found' in result) return [result.found];
    const { refusal } = result;
    if (ignoreNotFound === true && isApiError(refusal, 'NotFound') && !isMissingPath(refusal)) return [];
    if (onError === undefined) throw refusal;
    onError(refusal);
    return [];
  });
}
