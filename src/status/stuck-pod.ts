import type { KubeObject } from '../core/object.js';
import { conditionWithStatus } from './workload.js';

/** The reasons for which a healthy container waits. */
const ROUTINE = new Set(['ContainerCreating', 'PodInitializing']);

interface Explained {
  reason?: string;
  message?: string;
}

interface Ended extends Explained {
  exitCode: number;
}

interface ContainerStatus {
  name: string;
  ready?: boolean;
  state?: { waiting?: Explained; terminated?: Ended };
  lastState?: { terminated?: Ended };
}

interface Status extends Explained {
  phase?: string;
  initContainerStatuses?: ContainerStatus[];
  containerStatuses?: ContainerStatus[];
}

/** Says why a Pod is stuck: a container has failed or cannot start, or no node takes the Pod. */
export function whyPodIsStuck(pod: KubeObject): string | undefined {
  const status = statusOf(pod);
  for (const { name, state, lastState } of containersOf(status)) {
    const { waiting, terminated } = state ?? {};
    if (terminated !== undefined && terminated.exitCode !== 0) return `container ${name} ${endOf(terminated)}`;
    if (waiting === undefined || ROUTINE.has(waiting.reason ?? '')) continue;
    const earlier = lastState?.terminated === undefined ? '' : `; it last ${endOf(lastState.terminated)}`;
    return `container ${name} is waiting: ${explain(waiting)}${earlier}`;
  }
  const unscheduled = conditionWithStatus(pod, 'PodScheduled', 'False');
  if (unscheduled !== undefined) return explain(unscheduled);
  return status.reason === undefined ? undefined : explain(status);
}

/** Says what a Pod that is not stuck still waits for. */
export function whyPodIsSlow(pod: KubeObject): string | undefined {
  const status = statusOf(pod);
  if (status.phase === 'Succeeded') return undefined;
  const slow = containersOf(status).find(({ ready }) => ready !== true);
  if (slow === undefined) return status.phase === 'Running' ? undefined : `it is ${status.phase}`;
  const waiting = slow.state?.waiting;
  return `container ${slow.name} is ${waiting === undefined ? 'not ready' : `waiting: ${explain(waiting)}`}`;
}

/** Says why a workload's controller cannot create its Pods, as when a quota or an admission policy refuses them. */
export function whyPodsAreRefused(workload: KubeObject): string | undefined {
  const refusal = conditionWithStatus(workload, 'ReplicaFailure', 'True');
  return refusal && explain(refusal);
}

function statusOf(object: KubeObject): Status {
  return (object['status'] ?? {}) as Status;
}

function containersOf({ initContainerStatuses = [], containerStatuses = [] }: Status): ContainerStatus[] {
  return [...initContainerStatuses, ...containerStatuses];
}

/** Leaves out the termination message, since the container writes that and may put a secret there. */
function endOf({ exitCode, reason }: Ended): string {
  return `exited with ${exitCode}${reason ? ` (${reason})` : ''}`;
}

function explain({ reason, message }: Explained): string {
  return [reason, message].filter(Boolean).join(': ');
}
