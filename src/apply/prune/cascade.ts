// Cascading deletion: with an object, the server also deletes a Namespace's contents, a CRD's objects, or an owner's dependents.
import pLimit from 'p-limit';

import { preferredOf } from '../../client/discovery/rest-mapper.js';
import { isApiError, isUnknownKindError } from '../../core/errors.js';
import { groupKindOf } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { definedGroupKindOf, isCrd } from '../../schema/crd.js';
import { objectsDefinedBy } from '../crds.js';
import { isNamespace } from '../run/items.js';
import type { RunContext } from '../run/run.js';

const READS_AT_ONCE = 16;
/** Controllers make these by the thousand, and the server warns of each list of Endpoints. */
const FLEETING_KINDS = new Set(['Endpoints', 'EndpointSlice', 'Event']);

export function hasContents(object: KubeObjectInput): boolean {
  return isNamespace(object) || isCrd(object);
}

/** Makes the test of whether an object is the Namespace or the CRD of one of `objects`. */
export function enclosesAnyOf(objects: readonly KubeObjectInput[]): (object: KubeObject) => boolean {
  const namespaces = new Set(objects.map(({ metadata }) => metadata.namespace));
  const kinds = new Set(objects.map(groupKindOf));
  return (object) =>
    isNamespace(object) ? namespaces.has(object.metadata.name) : isCrd(object) && kinds.has(definedGroupKindOf(object));
}

/** The metadata of what a Namespace or a CRD holds, as far as the user may list it. Terminating objects are left out. */
export async function contentsOf(
  { kube, signal }: Pick<RunContext, 'kube' | 'signal'>,
  object: KubeObject,
): Promise<KubeObject[]> {
  const listIn = async ({ apiVersion, kind }: { apiVersion: string; kind: string }): Promise<KubeObject[]> => {
    try {
      const options = { namespace: object.metadata.name, metadataOnly: true, signal } as const;
      const { items } = await kube.list({ apiVersion, kind }, options);
      return items.map(({ metadata }) => ({ apiVersion, kind, metadata }));
    } catch (error) {
      // A CRD that was deleted since discovery has taken its objects with it.
      if (isUnknownKindError(error)) return [];
      // An aggregated API that is down holds up the Namespace's deletion too.
      if (isApiError(error) && [403, 404, 405, 503].includes(error.code)) return [];
      throw error;
    }
  };
  const inNamespace = async (): Promise<KubeObject[]> => {
    const kinds = preferredOf(await kube.discover({ signal })).filter(
      ({ kind, namespaced, verbs }) =>
        namespaced && verbs.includes('list') && verbs.includes('delete') && !FLEETING_KINDS.has(kind),
    );
    return (await pLimit(READS_AT_ONCE).map(kinds, listIn)).flat();
  };
  const contents = isNamespace(object) ? await inNamespace() : await objectsDefinedBy(kube, object, signal);
  return (contents ?? []).filter(({ metadata }) => metadata.deletionTimestamp === undefined);
}

/** Finds the `doomed` owners whose deletion would garbage-collect one of `needed`. It maps their uids to that dependent. */
export function dependentsAtRisk(
  doomed: readonly KubeObject[],
  needed: readonly KubeObjectInput[],
): Map<string | undefined, KubeObjectInput> {
  const remaining = new Map(doomed.map((object) => [object.metadata.uid, object]));
  const dependents = new Map<string | undefined, KubeObjectInput>();
  // An owner that must stay is itself needed, so its own owners are looked at too.
  const queue = [...needed];
  for (const dependent of queue) {
    const owners = dependent.metadata.ownerReferences ?? [];
    if (owners.length === 0 || !owners.every(({ uid }) => remaining.has(uid))) continue;
    for (const { uid } of owners) {
      dependents.set(uid, dependent);
      queue.push(remaining.get(uid)!);
    }
    for (const { uid } of owners) remaining.delete(uid);
  }
  return dependents;
}
