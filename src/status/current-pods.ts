// Which Pods a workload's controller has made from the workload's latest template.
import { valueAt } from '../core/json/field-path.js';
import { groupKindOf } from '../core/kind.js';
import { controllerOf, type KubeObject } from '../core/object.js';
import type { LabelSelector } from '../core/selectors/selector.js';
import { findCondition } from './conditions.js';
import { revisionOf, type Workload } from './workload.js';

const OWNS_PODS = new Set(['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps', 'ReplicaSet.apps', 'Job.batch']);

/** The selector of a built-in workload's Pods, or `undefined` for any other object. */
export function podSelectorOf(object: KubeObject): LabelSelector | undefined {
  if (!OWNS_PODS.has(groupKindOf(object))) return undefined;
  return valueAt(object, ['spec', 'selector']) as LabelSelector | undefined;
}

/** Whether a workload has a change that its controller has not seen, so that all its Pods may be old ones. */
export function hasUnseenChange(workload: KubeObject): boolean {
  const { kind, metadata, status } = workload as Workload;
  return kind !== 'Job' && (status?.observedGeneration ?? 1) < (metadata.generation ?? 1);
}

/**
 * The name of a Deployment's newest ReplicaSet. Where `replicaSets` has none of the Deployment's, the Progressing
 * condition tells, though that lags behind a rollback.
 */
export function newestReplicaSetOf(deployment: KubeObject, replicaSets: readonly KubeObject[]): string | undefined {
  const [newest] = replicaSets
    .filter((each) => controllerOf(each)?.uid === deployment.metadata.uid)
    .sort((a, b) => revisionOf(b) - revisionOf(a));
  const message = findCondition(deployment as Workload, 'Progressing')?.message ?? '';
  return newest?.metadata.name ?? /replica ?set "([^"]+)"/i.exec(message)?.[1];
}

/** Whether a Pod that matches a workload's selector is its own. A Pod with no controller is about to be adopted. */
export function isPodOf(workload: KubeObject, pod: KubeObject): boolean {
  const owner = controllerOf(pod);
  if (owner === undefined) return true;
  if (workload.kind !== 'Deployment') return owner.uid === workload.metadata.uid;
  return owner.kind === 'ReplicaSet' && owner.name.replace(/-[^-]*$/, '') === workload.metadata.name;
}

/** Whether one of a workload's Pods is from an earlier template. A Deployment needs the name of its newest ReplicaSet. */
export function isOldPod(workload: KubeObject, pod: KubeObject, newestReplicaSet: string | undefined): boolean {
  const { kind, metadata, status } = workload as Workload;
  const differ = (own: string | undefined, latest: string | undefined): boolean =>
    own !== undefined && latest !== undefined && own !== latest;
  const { labels } = pod.metadata;
  if (kind === 'Deployment') return newestReplicaSet !== undefined && controllerOf(pod)?.name !== newestReplicaSet;
  if (kind === 'StatefulSet') return differ(labels?.['controller-revision-hash'], status?.updateRevision);
  const generation = metadata.annotations?.['deprecated.daemonset.template.generation'];
  return kind === 'DaemonSet' && differ(labels?.['pod-template-generation'], generation);
}
