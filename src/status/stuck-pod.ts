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
  restartCount?: number;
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
  // An eviction also kills the containers, so the Pod's own reason comes before theirs.
  if (status.reason !== undefined) return explain(status);
  const troubled = troubledContainerOf(status);
  if (troubled === undefined) {
    const unscheduled = conditionWithStatus(pod, 'PodScheduled', 'False');
    return unscheduled && explain(unscheduled);
  }
  const { name, state: { waiting, terminated } = {}, lastState } = troubled;
  if (terminated !== undefined) return `container ${name} ${endOf(terminated)}`;
  const earlier = lastState?.terminated === undefined ? '' : `; it last ${endOf(lastState.terminated)}`;
  return `container ${name} is ${waiting === undefined ? 'not ready' : `waiting: ${explain(waiting)}`}${earlier}`;
}

/** The instance of a container that has ended, and whose log may tell why. */
export interface Crash {
  container: string;
  restartCount: number;
  /** Whether the instance is no longer the container's current state, so that its log is the `previous` one. */
  isPrevious: boolean;
}

export function crashOf(pod: KubeObject): Crash | undefined {
  const { name, restartCount = 0, state, lastState } = troubledContainerOf(statusOf(pod)) ?? {};
  if (name === undefined || (state?.terminated ?? lastState?.terminated) === undefined) return undefined;
  return { container: name, restartCount, isPrevious: state?.terminated === undefined };
}

/** Whether the kubelet has got past the Pod's volumes and sandbox, and on to its containers. */
export function hasReachedContainers(pod: KubeObject): boolean {
  return containersOf(statusOf(pod)).some(({ state }) => state && !ROUTINE.has(state.waiting?.reason ?? ''));
}

/** A container in a crash loop runs for a moment now and then. It counts as troubled until it is ready. */
function troubledContainerOf(status: Status): ContainerStatus | undefined {
  if (status.phase === 'Succeeded') return undefined;
  return containersOf(status).find(({ ready, state: { waiting, terminated } = {}, lastState }) => {
    if (terminated !== undefined) return terminated.exitCode !== 0;
    if (waiting !== undefined) return !ROUTINE.has(waiting.reason ?? '');
    return ready !== true && (lastState?.terminated?.exitCode ?? 0) !== 0;
  });
}

/** Says what a Pod that is not stuck still waits for. */
export function whyPodIsSlow(pod: KubeObject): string | undefined {
  const status = statusOf(pod);
  if (status.phase === 'Succeeded') return undefined;
  const slow = containersOf(status).find(({ ready, state }) => ready !== true && state?.terminated === undefined);
  if (slow === undefined && status.phase !== 'Running') return `it is ${status.phase}`;
  if (slow === undefined) {
    const unready = conditionWithStatus(pod, 'Ready', 'False');
    return unready?.reason === 'ReadinessGatesNotReady' ? explain(unready) : undefined;
  }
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
