// The verdicts and messages of `kubectl rollout status`. They differ from readiness.ts where kubectl's differ from
// kstatus's: for instance, a StatefulSet that updates OnDelete can be ready, but has no rollout to follow.
import { KeelsonError, ObjectFailedError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { DeepReadonly, ObjectBase } from '../core/object.js';
import { deadlineGraceLeftMs, exceededDeadlineOf } from './progress-deadline.js';
import { revisionOf, type Workload } from './workload.js';

/** How far a rollout has come. */
export interface RolloutStatus {
  done: boolean;
  /** In kubectl's words, which scripts look for. */
  message: string;
}

/**
 * How far the rollout of a Deployment, a DaemonSet or a StatefulSet has come. A rollout past its progress deadline
 * throws an `ObjectFailedError`. An object that does not roll by itself is an error too.
 *
 * @example
 * await waitFor(kube, web, { until: (live) => rolloutStatus(live).done });
 */
export function rolloutStatus(workload: DeepReadonly<ObjectBase>): RolloutStatus {
  checkHasRollout(workload);
  const { kind, spec, status } = workload as Workload;
  if (kind !== 'Deployment' && spec?.updateStrategy?.type !== 'RollingUpdate')
    throw new KeelsonError(
      `${qualifiedName(workload)} has no rollout to follow, since its strategy is not RollingUpdate`,
    );
  const noun = kind === 'DaemonSet' ? 'daemon set' : kind.toLowerCase();
  if ((status?.observedGeneration ?? 0) < (workload.metadata.generation ?? 1) || deadlineGraceLeftMs(workload) > 0)
    return { done: false, message: `Waiting for ${noun} spec update to be observed...` };
  if (kind === 'StatefulSet') return ofStatefulSet(workload as Workload);

  const title = `${noun} "${workload.metadata.name}"`;
  const lack = kind === 'DaemonSet' ? lackOfDaemonSet(workload as Workload) : lackOfDeployment(workload as Workload);
  return lack === undefined
    ? { done: true, message: `${title} successfully rolled out` }
    : { done: false, message: `Waiting for ${title} rollout to finish: ${lack}...` };
}

function lackOfDeployment(deployment: Workload): string | undefined {
  const { metadata, spec, status } = deployment;
  const { replicas = 0, updatedReplicas: updated = 0, availableReplicas: available = 0 } = status ?? {};
  const wanted = spec?.replicas ?? 0;
  if (exceededDeadlineOf(deployment) !== undefined)
    throw new ObjectFailedError(`deployment "${metadata.name}" exceeded its progress deadline`, deployment);
  if (updated < wanted) return `${updated} out of ${wanted} new replicas have been updated`;
  if (replicas > updated) return `${replicas - updated} old replicas are pending termination`;
  return available < updated ? `${available} of ${updated} updated replicas are available` : undefined;
}

function lackOfDaemonSet({ status }: Workload): string | undefined {
  const { updatedNumberScheduled: updated = 0, numberAvailable = 0 } = status ?? {};
  const wanted = status?.desiredNumberScheduled ?? 0;
  if (updated < wanted) return `${updated} out of ${wanted} new pods have been updated`;
  return numberAvailable < wanted ? `${numberAvailable} of ${wanted} updated pods are available` : undefined;
}

function ofStatefulSet({ spec, status }: Workload): RolloutStatus {
  const { readyReplicas = 0, updatedReplicas: updated = 0, currentReplicas = 0 } = status ?? {};
  const { currentRevision = '', updateRevision = '' } = status ?? {};
  const wanted = spec?.replicas ?? 0;
  if (readyReplicas < wanted)
    return { done: false, message: `Waiting for ${wanted - readyReplicas} pods to be ready...` };

  const rolling = spec?.updateStrategy?.rollingUpdate;
  const due = wanted - (rolling?.partition ?? wanted);
  const done = rolling === undefined ? updateRevision === currentRevision : updated >= due;
  const [finished, unfinished] =
    rolling === undefined
      ? [
          `statefulset rolling update complete ${currentReplicas} pods at revision ${currentRevision}`,
          `waiting for statefulset rolling update to complete ${updated} pods at revision ${updateRevision}`,
        ]
      : [
          `partitioned roll out complete: ${updated} new pods have been updated`,
          `Waiting for partitioned roll out to finish: ${updated} out of ${due} new pods have been updated`,
        ];
  return { done, message: `${done ? finished : unfinished}...` };
}

export function checkHasRollout(object: DeepReadonly<ObjectBase>): void {
  if (object.apiVersion !== 'apps/v1' || !['Deployment', 'DaemonSet', 'StatefulSet'].includes(object.kind))
    throw new KeelsonError(`${qualifiedName(object)} has no rollout; a Deployment, DaemonSet or StatefulSet has`);
}

/** Throws if a Deployment is at another revision, as `rollout status --revision` does. 0 and other kinds always pass. */
export function checkRolloutRevision(workload: DeepReadonly<ObjectBase>, revision: number): void {
  const running = revisionOf(workload);
  if (workload.kind === 'Deployment' && revision > 0 && running !== revision)
    throw new KeelsonError(`it is at revision ${running}, not ${revision}`);
}
