import type { Client, ObjectRef } from '../../client/client.js';
import type { Named } from '../../client/options.js';
import type { Target } from '../../client/requests/paths.js';
import { poll } from '../../core/async/poll.js';
import { sleep } from '../../core/async/sleep.js';
import { KeelsonError, TimeoutError } from '../../core/errors.js';
import { checkKind, groupKindOf, type Kind, parseGroupKind, qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import type { Workload } from '../../status/workload.js';
import { waitFor } from '../../watch/wait/wait-for.js';
import { type FailureDetails, writeFailure } from './failure.js';
import type { MarkReadyOptions } from './mark-ready.js';
import { newestPodsOf } from './newest-pods.js';
import { POD_FAILURES, podFailure, type PodFailureReason } from './pod-failures.js';
import type { Pod } from './pod-status.js';
import {
  backoffLimitExceeded,
  deadlineExceeded,
  progressDeadlineExceeded,
  type WorkloadFailure,
  type WorkloadFailureReason,
} from './workload-failures.js';

/** What `markFailed` takes. */
export interface MarkFailedOptions extends MarkReadyOptions, FailureDetails {
  /**
   * By default `BackoffLimitExceeded` for a Job, `ProgressDeadlineExceeded` for a Deployment, and otherwise
   * `CrashLoopBackOff`. A workload that is given a Pod's reason has its newest Pods marked.
   */
  reason?: PodFailureReason | WorkloadFailureReason | undefined;
}

/** The failures that each kind has beside those of a Pod. The first is the default. */
const OWN_FAILURES = new Map<string, Partial<Record<string, WorkloadFailure>>>([
  ['Pod', {}],
  ['Job.batch', { BackoffLimitExceeded: backoffLimitExceeded, DeadlineExceeded: deadlineExceeded }],
  ['Deployment.apps', { ProgressDeadlineExceeded: progressDeadlineExceeded }],
  ['StatefulSet.apps', {}],
  ['DaemonSet.apps', {}],
  ['ReplicaSet.apps', {}],
]);

const OPTIONS = ['name', 'namespace', 'timeoutMs', 'signal', 'reason', 'container', 'message', 'exitCode'];

/**
 * Writes the status and the Events that a Pod, a Job or a workload would have once it failed, since no Pod runs on a
 * test control plane. It first waits for the object to exist.
 *
 * @example
 * await markFailed(kube, pod, { reason: 'ImagePullBackOff' });
 * await markFailed(kube, Job, { name: 'migrate' });
 */
export function markFailed<Read = KubeObject>(
  kube: Client,
  object: ObjectRef<Read, unknown>,
  options?: MarkFailedOptions,
): Promise<Read>;
export function markFailed<Read = KubeObject>(
  kube: Client,
  kind: Kind<Read, unknown>,
  options: MarkFailedOptions & Named,
): Promise<Read>;
export async function markFailed(kube: Client, target: Target, options: MarkFailedOptions = {}): Promise<unknown> {
  const ownFailures = OWN_FAILURES.get(groupKindOf(checkKind(target)));
  if (ownFailures === undefined) {
    const known = Array.from(OWN_FAILURES.keys(), (key) => parseGroupKind(key).kind).join(', ');
    throw new KeelsonError(`markFailed does not know what a failed ${target.kind} looks like; it knows ${known}`);
  }
  const reasons = Object.keys({ ...ownFailures, ...POD_FAILURES });
  checkOptions('markFailed', options, OPTIONS, { reason: reasons });
  const { reason = reasons[0]!, container, message, exitCode, timeoutMs = 30_000, ...where } = options;
  if (exitCode !== undefined && (!Number.isInteger(exitCode) || exitCode === 0))
    throw new KeelsonError('exitCode must be a whole number other than 0');
  const details = { container, message, exitCode };
  const { signal } = where;
  const live = await waitFor(kube, target as KubeObject, { ...where, timeoutMs, until: () => true });

  const ownFailure = ownFailures[reason];
  if (ownFailure !== undefined) {
    // A progress deadline from the same second as a change of the template could be that of the rollout before.
    if (live.kind === 'Deployment' && live.metadata.generation !== 1) await sleep(1010 - (Date.now() % 1000), signal);
    return writeFailure<Workload>(kube, live, signal, (latest, now) => ownFailure(latest, details, now));
  }
  const failPod = (pod: KubeObject): Promise<KubeObject> =>
    writeFailure<Pod>(kube, pod, signal, (latest, now) => podFailure(reason as PodFailureReason, latest, details, now));
  if (live.kind === 'Pod') return failPod(live);
  await Promise.all((await awaitNewestPods(kube, live, timeoutMs, signal)).map(failPod));
  return kube.get(live, { signal });
}

function awaitNewestPods(
  kube: Client,
  workload: KubeObject,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<KubeObject[]> {
  const error = (): Error =>
    new TimeoutError(
      `${qualifiedName(workload)} has no Pods of its latest template after ${timeoutMs} ms; does its controller run?`,
    );
  return poll({ firstPauseMs: 100, signal, deadline: { ms: timeoutMs, error } }, async (_round, pollSignal) => {
    const pods = await newestPodsOf(kube, await kube.get(workload, { signal: pollSignal }), pollSignal);
    return pods.length > 0 ? pods : undefined;
  });
}
