import type { Client, ObjectRef } from '../../client/client.js';
import type { Named } from '../../client/options.js';
import type { Target } from '../../client/requests/paths.js';
import { KeelsonError } from '../../core/errors.js';
import { checkKind, groupKindOf, type Kind, parseGroupKind } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import type { Workload } from '../../status/workload.js';
import { waitFor } from '../../watch/wait/wait-for.js';
import { type Pod, podStatus, sound } from './pod-status.js';
import { conditionsWith, writeStatus } from './write-status.js';

/** What `markReady` takes. */
export interface MarkReadyOptions {
  /** By default the object's own, or else the client's. */
  namespace?: string | undefined;
  /** How long to wait for the object to exist. By default 30,000. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

type ReadyStatus = (workload: Workload, now: Date) => object;

const READY_STATUSES = new Map<string, ReadyStatus>([
  [
    'Deployment.apps',
    (workload, now) => ({
      ...replicaCounts(workload, 'updatedReplicas'),
      unavailableReplicas: undefined,
      ...conditions(workload, now, { Available: 'MinimumReplicasAvailable', Progressing: 'NewReplicaSetAvailable' }),
    }),
  ],
  ['StatefulSet.apps', (workload) => replicaCounts(workload, 'updatedReplicas', 'currentReplicas')],
  ['ReplicaSet.apps', (workload) => replicaCounts(workload, 'fullyLabeledReplicas')],
  [
    'DaemonSet.apps',
    ({ metadata }) => ({
      observedGeneration: metadata.generation,
      ...each(1, 'desiredNumberScheduled', 'currentNumberScheduled', 'updatedNumberScheduled'),
      ...each(1, 'numberReady', 'numberAvailable'),
      numberUnavailable: undefined,
    }),
  ],
  ['Job.batch', job],
  ['Pod', pod],
  [
    'PersistentVolumeClaim',
    ({ spec }) => ({ phase: 'Bound', accessModes: spec?.accessModes, capacity: spec?.resources?.requests }),
  ],
]);

/**
 * Writes the status that a workload would have once it ran well, since no Pod runs on a test control plane: a finished
 * rollout, a complete Job, a ready Pod or a bound claim. It first waits for the object to exist.
 *
 * @example
 * await markReady(kube, Deployment, { name: 'web' });
 */
export function markReady<Read = KubeObject>(
  kube: Client,
  object: ObjectRef<Read, unknown>,
  options?: MarkReadyOptions,
): Promise<Read>;
export function markReady<Read = KubeObject>(
  kube: Client,
  kind: Kind<Read, unknown>,
  options: MarkReadyOptions & Named,
): Promise<Read>;
export async function markReady(kube: Client, target: Target, options: MarkReadyOptions = {}): Promise<unknown> {
  checkOptions('markReady', options, ['name', 'namespace', 'timeoutMs', 'signal']);
  const readyStatus = READY_STATUSES.get(groupKindOf(checkKind(target)));
  if (readyStatus === undefined) {
    const known = Array.from(READY_STATUSES.keys(), (key) => parseGroupKind(key).kind).join(', ');
    throw new KeelsonError(`markReady does not know what a ready ${target.kind} looks like; it knows ${known}`);
  }
  const { timeoutMs = 30_000, signal } = options;
  const live = await waitFor(kube, target as KubeObject, { ...options, timeoutMs, until: () => true });
  return writeStatus(kube, live, signal, readyStatus);
}

function each(value: number, ...fields: string[]): object {
  return Object.fromEntries(fields.map((field) => [field, value]));
}

function replicaCounts({ metadata, spec }: Workload, ...others: string[]): object {
  const counts = each(spec?.replicas ?? 1, 'replicas', 'readyReplicas', 'availableReplicas', ...others);
  return { observedGeneration: metadata.generation, ...counts };
}

/** A status's `conditions` with each type in `reasons` set to True, and the other conditions kept. */
function conditions(workload: Workload, now: Date, reasons: Record<string, string>): object {
  const met = Object.entries(reasons).map(([type, reason]) => ({ type, status: 'True', reason }));
  return conditionsWith(workload, now, met);
}

/**
 * The server refuses a Job's `Complete` condition without `SuccessCriteriaMet`, a `startTime` and a `completionTime`.
 * It also refuses a later change to either time.
 */
function job(workload: Workload, now: Date): object {
  const { spec, status } = workload;
  const succeeded = spec?.completions ?? 1;
  const indexes = succeeded === 1 ? '0' : `0-${succeeded - 1}`;
  return {
    startTime: status?.startTime ?? now,
    completionTime: status?.completionTime ?? now,
    ...each(0, 'active', 'ready'),
    succeeded,
    completedIndexes: spec?.completionMode === 'Indexed' && succeeded > 0 ? indexes : undefined,
    ...conditions(workload, now, { SuccessCriteriaMet: 'CompletionsReached', Complete: 'CompletionsReached' }),
  };
}

function pod(workload: Workload, now: Date): object {
  return podStatus(workload as Pod, now, 'Running', (container) => sound(workload as Pod, container, now));
}
