// Lists the candidates for pruning, which are the objects with a run's labels. Whether an object may be deleted is decided in ownership.ts.
import { isApiError } from '../../core/errors.js';
import { type Kind, parseGroupKind } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import type { Selector } from '../../core/selectors/selector.js';
import { mayHaveCrd } from '../crds.js';
import type { MergeOptions } from '../options.js';
import type { RunContext } from '../run/run.js';
import { servedKindOf } from '../run/served-kind.js';
import type { ApplySet } from './apply-set/apply-set.js';
import type { SetScope } from './apply-set/scope.js';

/** What kubectl prunes when it is given no list. */
const DEFAULT_KINDS = Object.entries({
  v1: 'ConfigMap Endpoints Namespace PersistentVolume PersistentVolumeClaim Pod ReplicationController Secret Service',
  'apps/v1': 'DaemonSet Deployment ReplicaSet StatefulSet',
  'batch/v1': 'CronJob Job',
  'networking.k8s.io/v1': 'Ingress',
}).flatMap(([apiVersion, kinds]) => kinds.split(' ').map((kind) => ({ apiVersion, kind })));

/** What a search by labels has shown, and what it could not. */
export interface Candidates {
  labelSelector: Selector | undefined;
  /** The kinds that were listed. */
  kinds: readonly Kind<unknown, unknown>[];
  found: KubeObject[];
  /** An object without a name for each kind and namespace that could not be listed, and so may hold members. */
  unseen: KubeObjectInput[];
}

/** Lists what has the labels of a selector, in these namespaces or in none. */
export function candidatesBySelector(
  run: RunContext,
  namespaces: readonly string[],
  { pruneKinds = DEFAULT_KINDS, labelSelector }: MergeOptions,
): Promise<Candidates> {
  return listAll(run, pruneKinds, namespaces, labelSelector);
}

/** Lists what has the label of an ApplySet, without its parent. */
export async function candidatesInSet(
  run: RunContext,
  set: ApplySet,
  { kinds, namespaces }: SetScope,
): Promise<Candidates> {
  const parent = { object: set.parent, source: undefined };
  const unserved: KubeObjectInput[] = [];
  const resolve = async (groupKind: string): Promise<Kind | undefined> => {
    const served = await servedKindOf(run.kube, groupKind, run.signal);
    // A kind whose CRD has gone has no objects left. A CRD that serves no version still keeps its objects.
    if (served !== undefined || !(await mayHaveCrd(run.kube, groupKind, run.signal))) return served;
    run.warn(parent, `the server does not serve ${groupKind} now, so members of that kind stay in the set`);
    const { group, kind } = parseGroupKind(groupKind);
    const places = [undefined, ...namespaces];
    unserved.push(...places.map((namespace) => ({ apiVersion: `${group}/`, kind, metadata: { namespace } })));
    return undefined;
  };
  const resolved = await run.limit.map(kinds, (groupKind) =>
    resolve(groupKind).catch((error: unknown) => run.failOrThrow(parent, 'prune', error)),
  );
  const served = resolved.filter((kind) => kind !== undefined);
  const candidates = await listAll(run, served, namespaces, set.memberLabels);
  const found = candidates.found.filter((member) => !set.isParent(member));
  return { ...candidates, found, unseen: [...candidates.unseen, ...unserved] };
}

async function listAll(
  run: RunContext,
  kinds: readonly Kind<unknown, unknown>[],
  namespaces: readonly string[],
  labelSelector: Selector | undefined,
): Promise<Candidates> {
  const { kube, signal } = run;
  const unseen: KubeObjectInput[] = [];
  const lists = kinds.map(async ({ apiVersion, kind }) => {
    const wholeKind = { object: { apiVersion, kind, metadata: {} }, source: undefined };
    try {
      const resource = await kube.resolve({ apiVersion, kind }, { signal });
      const places = resource.namespaced ? namespaces : [undefined];
      const refusals = new Map<string | undefined, Error>();
      const pages = await run.limit.map(places, (namespace) =>
        kube.list<KubeObject>(resource, { namespace, labelSelector, signal }).catch((error: unknown) => {
          // A user who may list a kind in only some namespaces can still prune it there.
          if (!isApiError(error, 'Forbidden') || refusals.set(namespace, error).size === places.length) throw error;
          return { items: [] };
        }),
      );
      const shut = places.filter((namespace) => refusals.has(namespace));
      unseen.push(...shut.map((namespace) => ({ apiVersion, kind, metadata: { namespace } })));
      if (shut.length > 0) run.warn(wholeKind, `it may not be listed in ${shut.join(', ')}, so none is deleted there`);
      return pages.flatMap(({ items }) => items);
    } catch (error) {
      run.failOrThrow(wholeKind, 'prune', error);
      return [];
    }
  });
  // A list of kinds may name one twice, in two versions.
  const found = new Map((await Promise.all(lists)).flat().map((object) => [object.metadata.uid, object]));
  return { labelSelector, kinds, found: [...found.values()], unseen };
}
