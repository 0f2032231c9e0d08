import pLimit from 'p-limit';

import type { ApiResource, Client } from '../client/client.js';
import type { ListOptions } from '../client/options.js';
import { isMissingPath } from '../client/requests/api-error.js';
import { isApiError, isUnknownKindError } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { printFailure } from './print.js';
import type { SelectFlags, Selection } from './select.js';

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
