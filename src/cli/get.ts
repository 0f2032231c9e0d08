import type { ApiResource, Client } from '../client/client.js';
import { findResource } from '../client/find-resource.js';
import type { Json } from '../core/data.js';
import { isApiError, KeelsonError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { stringifyGoJson } from '../core/stringify-json.js';
import { writeDocuments } from '../yaml/stringify.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { print, printError } from './print.js';

export interface GetFlags extends ConnectionFlags {
  output?: 'json' | 'yaml' | 'name';
  selector?: string;
  allNamespaces?: boolean;
  showManagedFields?: boolean;
}

/** A type as the user wrote it, and one name or all. */
interface Wanted {
  type: string;
  name: string | undefined;
}

export async function runGet(words: string[], flags: GetFlags): Promise<void> {
  const { output } = flags;
  if (output === undefined) throw new KeelsonError('get needs -o json, -o yaml or -o name');
  const wanted = parseWanted(words);
  const isByName = wanted[0]!.name !== undefined;
  if (isByName && (flags.selector !== undefined || flags.allNamespaces === true)) {
    throw new KeelsonError('a name cannot be combined with --selector or --all-namespaces');
  }

  await withClient(flags, async (kube) => {
    const served = await kube.discover();
    const requests = wanted.map(({ type, name }) => ({ resource: findResource(served, type), name }));
    const found: KubeObject[][] = [];
    for (const { resource, name } of requests) found.push(await read(kube, resource, name, flags));
    const objects = found.flat();
    if (flags.showManagedFields !== true) for (const { metadata } of objects) delete metadata.managedFields;

    if (output === 'name') return print(objects.map((object) => `${qualifiedName(object)}\n`).join(''));
    const list = { apiVersion: 'v1', kind: 'List', metadata: { resourceVersion: '' }, items: objects };
    const shown = (isByName && wanted.length === 1 ? objects[0] : list) as Json | undefined;
    if (shown !== undefined) print(output === 'yaml' ? writeDocuments([shown]) : `${stringifyGoJson(shown, 4)}\n`);
  });
}

function parseWanted(words: string[]): Wanted[] {
  if (!words.some((word) => word.includes('/'))) {
    const [types = '', ...names] = words;
    return types.split(',').flatMap((type) => (names.length > 0 ? names : [undefined]).map((name) => ({ type, name })));
  }
  return words.map((word) => {
    const [type = '', name, extra] = word.split('/');
    if (!name || extra !== undefined)
      throw new KeelsonError(`expected each argument to be TYPE/NAME, but one is "${word}"`);
    return { type, name };
  });
}

/** Like kubectl, it reports a refusal and goes on to the other names. */
async function read(
  kube: Client,
  resource: ApiResource,
  name: string | undefined,
  flags: GetFlags,
): Promise<KubeObject[]> {
  try {
    if (name !== undefined) return [await kube.get(resource, { name })];
    return (await kube.list(resource, { labelSelector: flags.selector, allNamespaces: flags.allNamespaces })).items;
  } catch (error) {
    if (!isApiError(error)) throw error;
    printError(error.message);
    return [];
  }
}
