// How a command line names objects: TYPE, TYPE,TYPE, TYPE NAME…, TYPE/NAME…, or with -f or -k.
import pLimit from 'p-limit';

import { checkInput } from '../apply/input.js';
import { placeItems } from '../apply/items.js';
import { describeProblem } from '../apply/outcome.js';
import type { ApiResource, Client } from '../client/client.js';
import { findResource, findResources } from '../client/find-resource.js';
import type { ListOptions } from '../client/options.js';
import { isApiError, isUnknownKindError, KeelsonError } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { checkFieldSelector } from '../core/parse-selector.js';
import { hasSelector } from '../core/selector.js';
import { isMissingPath } from '../client/api-error.js';
import { hasInput, type InputFlags, readInput } from './input.js';
import { printFailure } from './print.js';

export interface SelectFlags extends InputFlags {
  namespace?: string;
  fieldSelector?: string;
  all?: boolean;
  allNamespaces?: boolean;
  ignoreNotFound?: boolean;
  subresource?: string;
  chunkSize?: number;
}

/** Single objects, or else kinds to list. */
export interface Selection {
  named: KubeObjectInput[];
  kinds: ApiResource[];
  /** Whether the command line can mean only one object, which is then printed without a List around it. */
  isSingle: boolean;
}

export type Select = (kube: Client) => Promise<Selection>;

/** Checks a command line and reads its files, with no cluster yet. With `needsChoice`, a type alone is not enough. */
export async function parseSelection(
  verb: string,
  words: string[],
  flags: SelectFlags,
  { needsChoice = false }: { needsChoice?: boolean } = {},
): Promise<Select> {
  if (words.length > 0 === hasInput(flags)) throw new KeelsonError(`${verb} needs exactly one of -f, -k, and a type`);
  if (words.length === 0) return selectFromFiles(verb, flags);

  const wanted = words.some((word) => word.includes('/')) ? words.map(typeAndName) : typesAndNames(words);
  if (wanted.some(({ name }) => name === '')) throw new KeelsonError('a name is empty');
  checkFieldSelector(flags.fieldSelector ?? '');
  const isSelecting = hasSelector(flags.selector, flags.fieldSelector);
  if (isSelecting && flags.all === true) throw new KeelsonError('--all cannot be combined with a selector');
  if (wanted[0]!.name !== undefined) {
    if (isSelecting || (flags.all === true && verb === 'delete'))
      throw new KeelsonError('a name cannot be combined with a selector or --all');
    return (kube) => selectByName(kube, wanted, flags);
  }
  if (needsChoice && !isSelecting && flags.all !== true)
    throw new KeelsonError(`${verb} needs a name, a selector or --all`);
  if (flags.subresource) throw new KeelsonError('--subresource needs a name');
  return async (kube) => {
    const served = await kube.discover();
    return {
      named: [],
      kinds: [...new Set(wanted.flatMap(({ type }) => findResources(served, type)))],
      isSingle: false,
    };
  };
}

/** A type as the user wrote it, and one name or all. */
interface Wanted {
  type: string;
  name: string | undefined;
}

function typesAndNames([types = '', ...names]: string[]): Wanted[] {
  const each = [...new Set(types.split(','))];
  return each.flatMap((type) => (names.length > 0 ? names : [undefined]).map((name) => ({ type, name })));
}

function typeAndName(word: string): Wanted {
  const [type = '', name, extra] = word.split('/');
  if (name && extra === undefined) return { type, name };
  throw new KeelsonError(`expected each argument to be TYPE/NAME, but one is "${word}"`);
}

async function selectByName(kube: Client, wanted: Wanted[], { allNamespaces }: SelectFlags): Promise<Selection> {
  const served = await kube.discover();
  const named = wanted.map(({ type, name }) => {
    const { apiVersion, kind, namespaced } = findResource(served, type);
    if (namespaced && allNamespaces === true) throw new KeelsonError('a name cannot be combined with --all-namespaces');
    return { apiVersion, kind, metadata: { name } };
  });
  return { named, kinds: [], isSingle: named.length === 1 };
}

async function selectFromFiles(verb: string, flags: SelectFlags): Promise<Select> {
  if (flags.fieldSelector)
    throw new KeelsonError('--field-selector selects among the objects of a type, and no type is given');
  const given = checkInput(await readInput(verb, flags), flags.selector);
  const isSingle = given.length === 1 && flags.recursive !== true && flags.filename?.join() === given[0]!.source?.file;
  return async (kube) => {
    const items = await placeItems(kube, given, { isConfined: Boolean(flags.namespace), signal: kube.closed });
    const astray = items.find(({ refusal }) => refusal !== undefined);
    if (astray !== undefined) throw new KeelsonError(describeProblem(astray, astray.refusal!.message));
    const named = items.map(({ target: { apiVersion, kind, metadata } }) => {
      return { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace } };
    });
    return { named, kinds: [], isSingle };
  };
}

export function listOptionsOf({
  selector,
  fieldSelector,
  allNamespaces,
  chunkSize,
}: SelectFlags): Omit<ListOptions, 'metadataOnly'> {
  return { labelSelector: selector, fieldSelector, allNamespaces, pageSize: chunkSize };
}

/** Reads the objects. Like kubectl, it reports a refusal and goes on to the other names or kinds. */
export async function readSelection(kube: Client, selection: Selection, flags: SelectFlags): Promise<KubeObject[]> {
  const found = await readEach(selection, flags, {
    one: async (object) => [await kube.get<KubeObject>(object, { subresource: flags.subresource || undefined })],
    all: async (kind) => (await kube.list(kind, listOptionsOf(flags))).items,
  });
  return found.flat();
}

interface Readers<Found> {
  one: (object: KubeObjectInput) => Promise<Found>;
  all: (kind: ApiResource) => Promise<Found>;
}

const READS_AT_ONCE = 8;

/** The same, for any way to read one object or one kind. */
export async function readEach<Found>(
  { named, kinds }: Selection,
  flags: SelectFlags,
  { one, all }: Readers<Found>,
): Promise<Found[]> {
  const reads = [...named.map((object) => () => one(object)), ...kinds.map((kind) => () => all(kind))];
  const results = await pLimit(READS_AT_ONCE).map(reads, (read) =>
    read().then(
      (found) => ({ found }),
      (error: unknown) => (isApiError(error) || isUnknownKindError(error) ? error : Promise.reject(error)),
    ),
  );
  return results.flatMap((result) => {
    if ('found' in result) return [result.found];
    const isAbsent = isApiError(result, 'NotFound') && !isMissingPath(result);
    if (!isAbsent || flags.ignoreNotFound !== true) printFailure(result);
    return [];
  });
}

export function noneFound(kube: Client, { kinds }: Selection, { allNamespaces }: { allNamespaces?: boolean }): string {
  const isConfined = allNamespaces !== true && kinds.every(({ namespaced }) => namespaced);
  return isConfined ? `No resources found in ${kube.namespace} namespace.` : 'No resources found';
}
