// Which of a workload's Pods to use: kubectl's `podutils.ActivePods` and `podutils.ByLogging` orders.
import type { Pod } from '../kinds/core/v1.js';
import { readyConditionOf } from '../status/workload.js';

/** Whether a Pod is wanted to run something in, or to read the log of. */
export type Purpose = 'run' | 'read';

export function hasStarted({ status }: Pod): boolean {
  return (status?.phase ?? 'Pending') !== 'Pending';
}

export function hasCompleted({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/**
 * A Pod with `restartPolicy: Always` is not meant to complete. If it does, as by an eviction, its workload makes
 * another.
 */
export function isReplacedIfCompleted({ spec }: Pod): boolean {
  return spec.restartPolicy === 'Always';
}

/**
 * Sorts Pods in kubectl's order of preference, except that a Pod which is being deleted comes after the others in its
 * phase.
 */
export function bestFirst(pods: readonly Pod[], purpose: Purpose): Pod[] {
  const ranked = pods.map((pod) => ({ pod, sortKey: sortKeyOf(pod, purpose) }));
  ranked.sort((a, b) => a.sortKey.map((part, index) => part - b.sortKey[index]!).find((gap) => gap !== 0) ?? 0);
  return ranked.map(({ pod }) => pod);
}

/** Keys are compared from their first number on, and the Pod with the lower number is preferred. */
function sortKeyOf(pod: Pod, purpose: Purpose): number[] {
  const { metadata, status } = pod;
  const ready = readyConditionOf(pod);
  const restarts = Math.max(0, ...(status?.containerStatuses ?? []).map(({ restartCount }) => restartCount));
  const phase = status?.phase === 'Running' ? 0 : hasStarted(pod) ? 1 : 2;
  return [
    hasCompleted(pod) ? (purpose === 'read' ? 0 : 3) : phase,
    Number(metadata.deletionTimestamp !== undefined),
    Number(ready === undefined),
    timeOf(ready?.lastTransitionTime),
    // For logs, a Pod that has restarted more often is preferred, since its log is more likely to show a fault.
    purpose === 'read' ? -restarts : restarts,
    timeOf(metadata.creationTimestamp),
  ];
}

function timeOf(timestamp: string | null | undefined): number {
  return timestamp ? Date.parse(timestamp) : Number.MAX_SAFE_INTEGER;
}
