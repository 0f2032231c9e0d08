// How a command line names objects: TYPE, TYPE,TYPE, TYPE NAME… or TYPE/NAME….
import type { ApiResource, Client } from '../client/client.js';
import { findResource, findResources } from '../client/find-resource.js';
import { isApiError, KeelsonError } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { hasSelector } from '../core/selector.js';
import { printError } from './print.js';

export interface SelectFlags {
  selector?: string;
  fieldSelector?: string;
  all?: boolean;
  allNamespaces?: boolean;
}

/** A type as the user wrote it, and one name or all. */
export interface Wanted {
  type: string;
  name: string | undefined;
}

/** Single objects, as their kind and name alone, or else kinds to list. */
export interface Selection {
  named: KubeObjectInput[];
  kinds: ApiResource[];
}

export function parseWanted(words: string[], flags: SelectFlags): Wanted[] {
  const wanted = words.some((word) => word.includes('/')) ? words.map(typeAndName) : typesAndNames(words);
  if (wanted.some(({ name }) => name === '')) throw new KeelsonError('a name is empty');
  const isSelecting = hasSelector(flags.selector, flags.fieldSelector);
  if (wanted[0]!.name !== undefined && (isSelecting || flags.all === true || flags.allNamespaces === true)) {
    throw new KeelsonError('a name cannot be combined with a selector, --all or --all-namespaces');
  }
  if (isSelecting && flags.all === true) throw new KeelsonError('--all cannot be combined with a selector');
  return wanted;
}

function typesAndNames([types = '', ...names]: string[]): Wanted[] {
  return types.split(',').flatMap((type) => (names.length > 0 ? names : [undefined]).map((name) => ({ type, name })));
}

function typeAndName(word: string): Wanted {
  const [type = '', name, extra] = word.split('/');
  if (name && extra === undefined) return { type, name };
  throw new KeelsonError(`expected each argument to be TYPE/NAME, but one is "${word}"`);
}

export async function resolveWanted(kube: Client, wanted: Wanted[]): Promise<Selection> {
  const served = await kube.discover();
  if (wanted[0]!.name === undefined)
    return { named: [], kinds: [...new Set(wanted.flatMap(({ type }) => findResources(served, type)))] };
  const named = wanted.map(({ type, name }) => {
    const { apiVersion, kind } = findResource(served, type);
    return { apiVersion, kind, metadata: { name } };
  });
  return { named, kinds: [] };
}

/** Like kubectl, it reports a refusal and goes on to the other names or kinds. */
export async function readSelection(
  kube: Client,
  selection: Selection,
  { selector: labelSelector, fieldSelector, allNamespaces, subresource }: SelectFlags & { subresource?: string },
): Promise<KubeObject[]> {
  const reads = [
    ...selection.named.map((object) => async () => [await kube.get<KubeObject>(object, { subresource })]),
    ...selection.kinds.map(
      (kind) => async () => (await kube.list(kind, { labelSelector, fieldSelector, allNamespaces })).items,
    ),
  ];
  const found: KubeObject[][] = [];
  for (const read of reads) {
    try {
      found.push(await read());
    } catch (error) {
      if (!isApiError(error)) throw error;
      printError(error.message);
    }
  }
  return found.flat();
}
