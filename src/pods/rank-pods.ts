import type { Pod } from '../kinds/core/v1.js';

/** Whether a Pod is wanted to run something in, or to read the log of. */
export type Purpose = 'run' | 'read';

export function hasStarted({ status }: Pod): boolean {
  return (status?.phase ?? 'Pending') !== 'Pending';
}

export function hasCompleted({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/** Such a Pod is not meant to complete, so if it has, as by an eviction, its workload makes another. */
export function isReplaced({ spec }: Pod): boolean {
  return spec.restartPolicy === 'Always';
}

/** In kubectl's order of preference, except that a Pod which is being deleted comes after its peers. */
export function bestFirst(pods: readonly Pod[], purpose: Purpose): Pod[] {
  const ranked = pods.map((pod) => ({ pod, marks: marksOf(pod, purpose) }));
  ranked.sort((a, b) => a.marks.map((mark, index) => mark - b.marks[index]!).find((gap) => gap !== 0) ?? 0);
  return ranked.map(({ pod }) => pod);
}

/** The lower the better, and the earlier the weightier. */
function marksOf(pod: Pod, purpose: Purpose): number[] {
  const { metadata, status } = pod;
  const ready = status?.conditions?.find((condition) => condition.type === 'Ready' && condition.status === 'True');
  const restarts = Math.max(0, ...(status?.containerStatuses ?? []).map(({ restartCount }) => restartCount));
  const phase = status?.phase === 'Running' ? 0 : hasStarted(pod) ? 1 : 2;
  return [
    hasCompleted(pod) ? (purpose === 'read' ? 0 : 3) : phase,
    Number(metadata.deletionTimestamp !== undefined),
    Number(ready === undefined),
    timeOf(ready?.lastTransitionTime),
    // A Pod that has crashed has more to tell.
    purpose === 'read' ? -restarts : restarts,
    timeOf(metadata.creationTimestamp),
  ];
}

function timeOf(timestamp: string | null | undefined): number {
  return timestamp ? Date.parse(timestamp) : Number.MAX_SAFE_INTEGER;
}
