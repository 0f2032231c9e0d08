// How a command line names objects: TYPE, TYPE,TYPE, TYPE NAME…, TYPE/NAME…, or with -f or -k.
import { describeProblem } from '../apply/outcome.js';
import { checkInput } from '../apply/run/input.js';
import { placeItems } from '../apply/run/items.js';
import type { ApiResource, Client } from '../client/client.js';
import { findResource, findResources } from '../client/discovery/rest-mapper.js';
import { KeelsonError } from '../core/errors.js';
import type { KubeObjectInput } from '../core/object.js';
import { checkFieldSelector } from '../core/parse-selector.js';
import { hasSelector } from '../core/selector.js';
import { hasInput, type InputFlags, readInput } from './input.js';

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
  { needsChoice = false, allExcludesNames = false }: { needsChoice?: boolean; allExcludesNames?: boolean } = {},
): Promise<Select> {
  if (words.length > 0 === hasInput(flags)) throw new KeelsonError(`${verb} needs exactly one of -f, -k, and a type`);
  if (words.length === 0) return selectFromFiles(verb, flags);

  const wanted = words.some((word) => word.includes('/')) ? words.map(typeAndName) : typesAndNames(words);
  if (wanted.some(({ name }) => name === '')) throw new KeelsonError('a name is empty');
  checkFieldSelector(flags.fieldSelector ?? '');
  const isSelecting = hasSelector(flags.selector, flags.fieldSelector);
  if (isSelecting && flags.all === true) throw new KeelsonError('--all cannot be combined with a selector');
  if (wanted[0]!.name !== undefined) {
    if (isSelecting || (flags.all === true && allExcludesNames))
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
