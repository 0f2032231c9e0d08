// Finds what an apply may prune.
import type { Kind } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import type { Selector } from '../core/selector.js';
import { type ApplySet, type Extent, groupKindOf } from './apply-set.js';
import { definedKindsOf, isDefinition } from './definitions.js';
import { identityOf, isNamespace } from './items.js';
import { LAST_APPLIED } from './last-applied.js';
import type { MergeOptions } from './options.js';
import type { RunContext } from './run.js';
import { servedKindOf } from './served-kind.js';

/** What kubectl prunes when it is given no list. */
const DEFAULT_KINDS = Object.entries({
  v1: 'ConfigMap Endpoints Namespace PersistentVolume PersistentVolumeClaim Pod ReplicationController Secret Service',
  'apps/v1': 'DaemonSet Deployment ReplicaSet StatefulSet',
  'batch/v1': 'CronJob Job',
  'networking.k8s.io/v1': 'Ingress',
}).flatMap(([apiVersion, kinds]) => kinds.split(' ').map((kind) => ({ apiVersion, kind })));

/** What was once applied client-side and has the labels, in these namespaces or in none. */
export async function appliedBefore(
  run: RunContext,
  namespaces: readonly string[],
  { pruneKinds = DEFAULT_KINDS, labelSelector }: MergeOptions,
): Promise<KubeObject[]> {
  const found = await listAll(run, pruneKinds, namespaces, labelSelector);
  return found.filter(({ metadata }) => metadata.annotations?.[LAST_APPLIED] !== undefined);
}

/** The members of an ApplySet, without its parent. A kind whose definition has gone has none left. */
export async function membersOf(run: RunContext, set: ApplySet, extent: Extent): Promise<KubeObject[]> {
  const kinds = await run.limit.map(extent.kinds, (groupKind) =>
    servedKindOf(run.kube, groupKind, run.signal).catch((error: unknown) =>
      run.failOrThrow({ object: set.parent, source: undefined }, 'prune', error),
    ),
  );
  const served = kinds.filter((kind) => kind !== undefined);
  const members = await listAll(run, served, extent.namespaces, set.memberLabels);
  return members.filter((member) => identityOf(member) !== identityOf(set.parent));
}

/** Makes the test of whether deleting an object would take some of `kept` with it, as a Namespace or a definition does. */
export function holderTest(kept: readonly KubeObjectInput[]): (object: KubeObject) => boolean {
  const namespaces = new Set(kept.map(({ metadata }) => metadata.namespace));
  const kinds = new Set(kept.map(groupKindOf));
  return (object) =>
    isNamespace(object)
      ? namespaces.has(object.metadata.name)
      : isDefinition(object) && definedKindsOf(object).some((kind) => kinds.has(groupKindOf(kind)));
}

async function listAll(
  run: RunContext,
  kinds: readonly Kind<unknown, unknown>[],
  namespaces: readonly string[],
  labelSelector: Selector | undefined,
): Promise<KubeObject[]> {
  const { kube, signal } = run;
  const lists = kinds.map(async ({ apiVersion, kind }) => {
    try {
      const resource = await kube.resolve({ apiVersion, kind }, { signal });
      const pages = await run.limit.map(resource.namespaced ? namespaces : [undefined], (namespace) =>
        kube.list(resource, { namespace, labelSelector, signal }),
      );
      return pages.flatMap(({ items }) => items);
    } catch (error) {
      run.failOrThrow({ object: { apiVersion, kind, metadata: {} }, source: undefined }, 'prune', error);
      return [];
    }
  });
  // A list of kinds may name one twice, in two versions.
  return [...new Map((await Promise.all(lists)).flat().map((object) => [object.metadata.uid, object])).values()];
}
