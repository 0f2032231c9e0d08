// Whether an object is ready. The rules have the shape of kstatus's: a deletion and a stale observedGeneration come
// first, then a rule for each built-in kind, and for every other kind the Ready condition.
import { groupKindOf, splitApiVersion } from '../core/kind.js';
import type { DeepReadonly, KubeObject, ObjectBase } from '../core/object.js';
import { findCondition, type ReportedCondition } from './conditions.js';
import { deadlineGraceLeftMs, exceededDeadlineOf } from './progress-deadline.js';
import { conditionWithStatus, type Workload } from './workload.js';

/** Why an object is not ready. If it has `failed`, waiting will not help. */
export interface NotReady {
  reason: string;
  failed?: boolean;
}

type Rule = (object: Workload) => NotReady | undefined;

const RULES = new Map<string, Rule>([
  ['Deployment.apps', deployment],
  ['StatefulSet.apps', statefulSet],
  ['DaemonSet.apps', daemonSet],
  ['ReplicaSet.apps', replicaSet],
  ['ReplicationController', replicaSet],
  ['Job.batch', (job) => failure(job, 'Failed', 'True') ?? awaitCondition(job, 'Complete')],
  ['Pod', pod],
  ['PersistentVolumeClaim', ({ status }) => (status?.phase === 'Bound' ? undefined : { reason: 'it is not bound' })],
  [
    'CustomResourceDefinition.apiextensions.k8s.io',
    (crd) => failure(crd, 'NamesAccepted', 'False') ?? awaitCondition(crd, 'Established'),
  ],
  ['APIService.apiregistration.k8s.io', (service) => awaitCondition(service, 'Available')],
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
  const workload = object as Workload;
  if (deletionTimestamp !== undefined) return { reason: 'it is being deleted' };

  const { group } = splitApiVersion(object.apiVersion);
  const ready = findCondition(workload, 'Ready');
  const rule = RULES.get(groupKindOf(object));
  // The controllers of the `apps` workloads always report `observedGeneration`, so its absence means that they have not
  // seen the object yet. Other kinds may never report it, and are then taken to be up to date.
  const assumedGeneration = group === 'apps' && rule !== undefined ? 0 : generation;
  const observed = workload.status?.observedGeneration ?? ready?.observedGeneration ?? assumedGeneration;
  if (observed < generation || (rule === undefined && (ready?.observedGeneration ?? generation) < generation)) {
    return { reason: 'its controller has not seen the latest change' };
  }
  if (deadlineGraceLeftMs(object) > 0) return { reason: 'it has made no progress since the latest change' };
  if (rule !== undefined) return rule(workload);
  return ready === undefined && !getsReadyCondition ? undefined : awaitCondition(workload, 'Ready');
}

/** Says why the wait for an object's deletion goes on. */
export function whyStillThere({ metadata: { finalizers } }: KubeObject): string {
  return `it still exists${finalizers === undefined ? '' : `, with the finalizers ${finalizers.join(', ')}`}`;
}

function deployment(object: Workload): NotReady | undefined {
  const { replicas, updatedReplicas = 0, availableReplicas } = object.status ?? {};
  const wanted = object.spec?.replicas ?? 1;
  return (
    (exceededDeadlineOf(object) && failure(object, 'Progressing', 'False')) ??
    shortfall(updatedReplicas, wanted, 'replicas are updated') ??
    surplus(replicas, updatedReplicas) ??
    shortfall(availableReplicas, wanted, 'replicas are available')
  );
}

function statefulSet({ spec, status }: Workload): NotReady | undefined {
  const wanted = spec?.replicas ?? 1;
  const heldBack =
    spec?.updateStrategy?.type === 'OnDelete' ? wanted : (spec?.updateStrategy?.rollingUpdate?.partition ?? 0);
  return (
    shortfall(status?.updatedReplicas, wanted - heldBack, 'replicas are updated') ??
    shortfall(status?.readyReplicas, wanted, 'replicas are ready') ??
    surplus(status?.replicas, wanted)
  );
}

function replicaSet({ spec, status }: Workload): NotReady | undefined {
  const wanted = spec?.replicas ?? 1;
  return shortfall(status?.availableReplicas, wanted, 'replicas are available') ?? surplus(status?.replicas, wanted);
}

function daemonSet({ spec, status }: Workload): NotReady | undefined {
  const wanted = status?.desiredNumberScheduled ?? 0;
  return (
    shortfall(
      status?.updatedNumberScheduled,
      spec?.updateStrategy?.type === 'OnDelete' ? 0 : wanted,
      'Pods are updated',
    ) ?? shortfall(status?.numberAvailable, wanted, 'Pods are available')
  );
}

function pod(object: Workload): NotReady | undefined {
  if (object.status?.phase === 'Failed') return { reason: 'it has failed', failed: true };
  return object.status?.phase === 'Succeeded' ? undefined : awaitCondition(object, 'Ready');
}

function shortfall(count: number | undefined, wanted: number, what: string): NotReady | undefined {
  return (count ?? 0) < wanted ? { reason: `${count ?? 0} of ${wanted} ${what}` } : undefined;
}

function surplus(count: number | undefined = 0, wanted: number): NotReady | undefined {
  return count > wanted ? { reason: `${count - wanted} old replicas are still running` } : undefined;
}

function awaitCondition(object: Workload, type: string): NotReady | undefined {
  const condition = findCondition(object, type);
  if (condition === undefined) return { reason: `it has no ${type} condition yet` };
  return condition.status === 'True' ? undefined : { reason: describe(condition) };
}

function failure(object: Workload, type: string, status: 'True' | 'False'): NotReady | undefined {
  const condition = conditionWithStatus(object, type, status);
  return condition && { reason: describe(condition), failed: true };
}

function describe({ type, status, reason, message }: ReportedCondition): string {
  const detail = message || reason;
  return `${type} is ${status}${detail ? `: ${detail}` : ''}`;
}
