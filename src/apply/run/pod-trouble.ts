import type { Client } from '../../client/client.js';
import { isKeelsonError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import type { LabelSelector } from '../../core/selector.js';

const Pod = { apiVersion: 'v1', kind: 'Pod' };
const OWNS_PODS = /^(?:(?:deployment|statefulset|daemonset|replicaset)\.apps|job\.batch)\//;
/** The explanation comes after the time is up, so it must not take long. */
const TIMEOUT_MS = 5000;
/** A container waits for these in the ordinary course of things. */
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
  conditions?: (Explained & { type: string; status: string })[];
  initContainerStatuses?: ContainerStatus[];
  containerStatuses?: ContainerStatus[];
}

/** What the Pods of a workload that is not ready have to say, if anything, and if the user may list them. */
export async function troubleOfPods(
  kube: Client,
  object: KubeObject,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (qualifiedName(object).startsWith('pod/')) return faultOf(statusOf(object));
  if (!OWNS_PODS.test(qualifiedName(object))) return undefined;
  const refusal = statusOf(object).conditions?.find(
    ({ type, status }) => type === 'ReplicaFailure' && status === 'True',
  );
  if (refusal !== undefined) return explain(refusal);

  const { selector } = object['spec'] as { selector?: LabelSelector };
  if (selector === undefined) return undefined;
  const options = { namespace: object.metadata.namespace, labelSelector: selector, signal, timeoutMs: TIMEOUT_MS };
  const listed = await kube.list(Pod, options).catch((error: unknown) => {
    if (signal.aborted || !isKeelsonError(error)) throw error;
  });
  const newestFirst = (listed?.items ?? [])
    .filter(({ metadata }) => metadata.deletionTimestamp === undefined)
    .sort((a, b) => Date.parse(b.metadata.creationTimestamp) - Date.parse(a.metadata.creationTimestamp));
  for (const describe of [faultOf, delayOf]) {
    for (const pod of newestFirst) {
      const trouble = describe(statusOf(pod));
      if (trouble !== undefined) return `${qualifiedName(pod)}: ${trouble}`;
    }
  }
  return undefined;
}

function faultOf(status: Status): string | undefined {
  for (const { name, state, lastState } of containersOf(status)) {
    const { waiting, terminated } = state ?? {};
    if (terminated !== undefined && terminated.exitCode !== 0) return `container ${name} ${endOf(terminated)}`;
    if (waiting === undefined || ROUTINE.has(waiting.reason ?? '')) continue;
    const earlier = lastState?.terminated === undefined ? '' : `; it last ${endOf(lastState.terminated)}`;
    return `container ${name} is waiting: ${explain(waiting)}${earlier}`;
  }
  const unscheduled = status.conditions?.find((each) => each.type === 'PodScheduled' && each.status === 'False');
  if (unscheduled !== undefined) return explain(unscheduled);
  return status.reason === undefined ? undefined : explain(status);
}

function delayOf(status: Status): string | undefined {
  if (status.phase === 'Succeeded') return undefined;
  const slow = containersOf(status).find(({ ready }) => ready !== true);
  if (slow === undefined) return status.phase === 'Running' ? undefined : `it is ${status.phase}`;
  const waiting = slow.state?.waiting;
  return `container ${slow.name} is ${waiting === undefined ? 'not ready' : `waiting: ${explain(waiting)}`}`;
}

function statusOf(object: KubeObject): Status {
  return (object['status'] ?? {}) as Status;
}

function containersOf({ initContainerStatuses = [], containerStatuses = [] }: Status): ContainerStatus[] {
  return [...initContainerStatuses, ...containerStatuses];
}

/** The message is left out: a container writes it, and may put anything there. */
function endOf({ exitCode, reason }: Ended): string {
  return `exited with ${exitCode}${reason ? ` (${reason})` : ''}`;
}

function explain({ reason, message }: Explained): string {
  return [reason, message].filter(Boolean).join(': ');
}
