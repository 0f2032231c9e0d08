// A StatefulSet whose template is put back goes on waiting for the Pod that the bad template made, and never replaces it.
// The Kubernetes docs call this a "forced rollback", and say to delete that Pod.
import { poll } from '../../core/async/poll.js';
import { isApiError, isKeelsonError } from '../../core/errors.js';
import { jsonEqual } from '../../core/json/data.js';
import { valueAt } from '../../core/json/field-path.js';
import { groupKindOf } from '../../core/kind.js';
import { controllerOf, type KubeObject } from '../../core/object.js';
import type { LabelSelector } from '../../core/selectors/selector.js';
import { readyConditionOf, type Workload } from '../../status/workload.js';
import type { Item } from '../run/items.js';
import type { RunContext } from '../run/run.js';
import type { Restored } from './restore.js';

const Pod = { apiVersion: 'v1', kind: 'Pod' };
/** How often to look whether the controller has seen the old template. The pauses add up to about five seconds. */
const MOST_LOOKS = 8;

/** Deletes the Pods that are not ready and that the failed template made. Their claims stay. */
export async function releaseStuckPods(run: RunContext, item: Item, { from, object }: Restored): Promise<void> {
  const { spec, status } = from as Workload;
  const isRolledBack = !jsonEqual(valueAt(from, ['spec', 'template']), valueAt(object, ['spec', 'template']));
  if (groupKindOf(object) !== 'StatefulSet.apps' || !isRolledBack || spec?.updateStrategy?.type === 'OnDelete') return;
  if (status?.observedGeneration !== from.metadata.generation) return;

  const { signal } = run;
  const kube = run.clientFor(item);
  try {
    // A controller that has not seen the old template would make the Pod again from the bad one.
    const latest = await poll({ firstPauseMs: 100, longestPauseMs: 1000, signal }, async (round) => {
      const live = (await kube.get<KubeObject>(object, { signal })) as Workload;
      return (live.status?.observedGeneration ?? 0) >= object.metadata.generation! || round === MOST_LOOKS
        ? live
        : undefined;
    });
    if (latest.status?.updateRevision === status?.updateRevision) return;
    const labelSelector = valueAt(object, ['spec', 'selector']) as LabelSelector;
    const { items } = await kube.list(Pod, { namespace: object.metadata.namespace, labelSelector, signal });
    const isStuck = (pod: KubeObject): boolean =>
      controllerOf(pod)?.uid === object.metadata.uid &&
      pod.metadata.labels?.['controller-revision-hash'] === status?.updateRevision &&
      readyConditionOf(pod) === undefined;
    for (const pod of items.filter(isStuck)) await kube.delete(pod, { signal });
  } catch (error) {
    if (signal.aborted || !isKeelsonError(error)) throw error;
    if (!isApiError(error, 'NotFound') && !isApiError(error, 'Conflict'))
      run.warn(item, `it may wait for good for a Pod of the failed version; delete that Pod (${error.message})`);
  }
}
