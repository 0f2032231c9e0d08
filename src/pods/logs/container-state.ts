// What a Pod's status says of one container's log.
import type { ContainerStatus } from '../../kinds/core/v1.js';
import { hasCompleted, hasStarted, isReplacedIfCompleted } from '../rank-pods.js';
import type { LogSource } from './read-log.js';

export function statusOf({ pod: { status }, container }: LogSource): ContainerStatus | undefined {
  const all = [status?.initContainerStatuses, status?.containerStatuses, status?.ephemeralContainerStatuses];
  return all.flatMap((statuses) => statuses ?? []).find(({ name }) => name === container);
}

/** Whether there is a log to read. A container that waits to be restarted still has the log of its last run. */
export function hasLog(source: LogSource): boolean {
  return !isYetToRun(source) || statusOf(source)?.lastState?.terminated !== undefined;
}

export function isYetToRun(source: LogSource): boolean {
  const status = statusOf(source);
  return status === undefined ? !hasStarted(source.pod) : status.state?.waiting !== undefined;
}

/** Whether a container has ended, and will be neither restarted nor replaced by one in another Pod. */
export function isOverForGood(source: LogSource): boolean {
  const { pod, container } = source;
  if (hasCompleted(pod)) return !isReplacedIfCompleted(pod);
  const exitCode = statusOf(source)?.state?.terminated?.exitCode;
  const init = pod.spec.initContainers?.find(({ name }) => name === container);
  const policy = init?.restartPolicy ?? (init && isReplacedIfCompleted(pod) ? 'OnFailure' : pod.spec.restartPolicy);
  return exitCode !== undefined && (policy === 'Never' || (policy === 'OnFailure' && exitCode === 0));
}
