import { splitApiVersion } from '../core/kind.js';
import type { DeepReadonly, KubeObject, ObjectBase } from '../core/object.js';
import { deadlineDoubtMs } from './progress-deadline.js';

/** Why an object is not ready. If it has `failed`, waiting will not help. */
export interface NotReady {
  reason: string;
  failed?: boolean;
}

interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
}

/** The fields that readiness depends on, in any of the kinds that have them. */
interface Progress {
  spec?: { replicas?: number; updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } } };
  status?: {
    observedGeneration?: number;
    conditions?: Condition[];
    phase?: string;
    replicas?: number;
    updatedReplicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
    desiredNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberAvailable?: number;
  };
}

type Rule = (object: Progress) => NotReady | undefined;

const RULES = new Map<string, Rule>([
  ['apps/Deployment', deployment],
  ['apps/StatefulSet', statefulSet],
  ['apps/DaemonSet', daemonSet],
  ['apps/ReplicaSet', replicaSet],
  ['/ReplicationController', replicaSet],
  ['batch/Job', (job) => failure(job, 'Failed', 'True') ?? awaitCondition(job, 'Complete')],
  ['/Pod', pod],
  ['/PersistentVolumeClaim', ({ status }) => (status?.phase === 'Bound' ? undefined : { reason: 'it is not bound' })],
  [
    'apiextensions.k8s.io/CustomResourceDefinition',
    (definition) => failure(definition, 'NamesAccepted', 'False') ?? awaitCondition(definition, 'Established'),
  ],
  ['apiregistration.k8s.io/APIService', (service) => awaitCondition(service, 'Available')],
]);

/**
 * Says why an object is not ready, or gives `undefined` if it is. A kind with no rule of its own goes by its `Ready`
 * condition, and is ready if it has none, unless `getsReadyCondition` says that one will come.
 */
export function whyNotReady(
  object: DeepReadonly<ObjectBase>,
  { getsReadyCondition = false }: { getsReadyCondition?: boolean | undefined } = {},
): NotReady | undefined {
  const { generation = 0, deletionTimestamp } = object.metadata;
  const progress = object as Progress;
  if (deletionTimestamp !== undefined) return { reason: 'it is being deleted' };

  const { group } = splitApiVersion(object.apiVersion);
  const ready = conditionOf(progress, 'Ready');
  const rule = RULES.get(`${group}/${object.kind}`);
  const unreported = group === 'apps' && rule !== undefined ? 0 : generation;
  const observed = progress.status?.observedGeneration ?? ready?.observedGeneration ?? unreported;
  if (observed < generation || (rule === undefined && (ready?.observedGeneration ?? generation) < generation)) {
    return { reason: 'its controller has not seen the latest change' };
  }
  if (deadlineDoubtMs(object) > 0) return { reason: 'it has made no progress since the latest change' };
  if (rule !== undefined) return rule(progress);
  return ready === undefined && !getsReadyCondition ? undefined : awaitCondition(progress, 'Ready');
}

/** What to say of an object that should be gone. */
export function whyStillThere({ metadata: { finalizers } }: KubeObject): string {
  return `it still exists${finalizers === undefined ? '' : `, with the finalizers ${finalizers.join(', ')}`}`;
}

function deployment(object: Progress): NotReady | undefined {
  const { replicas, updatedReplicas = 0, availableReplicas } = object.status ?? {};
  const wanted = object.spec?.replicas ?? 1;
  return (
    (conditionOf(object, 'Progressing')?.reason === 'ProgressDeadlineExceeded'
      ? failure(object, 'Progressing', 'False')
      : undefined) ??
    shortfall(updatedReplicas, wanted, 'replicas are updated') ??
    surplus(replicas, updatedReplicas) ??
    shortfall(availableReplicas, wanted, 'replicas are available')
  );
}

function statefulSet({ spec, status }: Progress): NotReady | undefined {
  const wanted = spec?.replicas ?? 1;
  const heldBack =
    spec?.updateStrategy?.type === 'OnDelete' ? wanted : (spec?.updateStrategy?.rollingUpdate?.partition ?? 0);
  return (
    shortfall(status?.updatedReplicas, wanted - heldBack, 'replicas are updated') ??
    shortfall(status?.readyReplicas, wanted, 'replicas are ready') ??
    surplus(status?.replicas, wanted)
  );
}

function replicaSet({ spec, status }: Progress): NotReady | undefined {
  const wanted = spec?.replicas ?? 1;
  return shortfall(status?.availableReplicas, wanted, 'replicas are available') ?? surplus(status?.replicas, wanted);
}

function daemonSet({ spec, status }: Progress): NotReady | undefined {
  const wanted = status?.desiredNumberScheduled ?? 0;
  return (
    shortfall(
      status?.updatedNumberScheduled,
      spec?.updateStrategy?.type === 'OnDelete' ? 0 : wanted,
      'Pods are updated',
    ) ?? shortfall(status?.numberAvailable, wanted, 'Pods are available')
  );
}

function pod(object: Progress): NotReady | undefined {
  if (object.status?.phase === 'Failed') return { reason: 'it has failed', failed: true };
  return object.status?.phase === 'Succeeded' ? undefined : awaitCondition(object, 'Ready');
}

function shortfall(count: number | undefined, wanted: number, what: string): NotReady | undefined {
  return (count ?? 0) < wanted ? { reason: `${count ?? 0} of ${wanted} ${what}` } : undefined;
}

function surplus(count: number | undefined = 0, wanted: number): NotReady | undefined {
  return count > wanted ? { reason: `${count - wanted} old replicas are still running` } : undefined;
}

function awaitCondition(object: Progress, type: string): NotReady | undefined {
  const condition = conditionOf(object, type);
  if (condition === undefined) return { reason: `it has no ${type} condition yet` };
  return condition.status === 'True' ? undefined : { reason: describe(condition) };
}

function failure(object: Progress, type: string, status: string): NotReady | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === status ? { reason: describe(condition), failed: true } : undefined;
}

/** A custom kind may keep anything under that name. */
function conditionOf({ status }: Progress, type: string): Condition | undefined {
  const conditions: (Condition | null)[] = Array.isArray(status?.conditions) ? status.conditions : [];
  return conditions.find((condition) => condition?.type === type) ?? undefined;
}

function describe({ type, status, reason, message }: Condition): string {
  const detail = message || reason;
  return `${type} is ${status}${detail ? `: ${detail}` : ''}`;
}
