import type { Client, ObjectRef } from '../client/client.js';
import type { WriteOptions } from '../client/options.js';
import { refuseNamesake } from '../client/verbs/namesake.js';
import { sleep } from '../core/async/sleep.js';
import { KeelsonError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { DeepReadonly, KubeObject, ObjectBase } from '../core/object.js';
import type { DaemonSet, Deployment, StatefulSet } from '../kinds/apps/v1.js';
import { deadlineDoubtMs } from '../status/progress-deadline.js';

/** How far a rollout has come. */
export interface RolloutStatus {
  done: boolean;
  /** In kubectl's words, which scripts look for. */
  message: string;
}

const RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

/**
 * How far the rollout of a Deployment, a DaemonSet or a StatefulSet has come. It throws if the rollout has run out of
 * time, or if the object does not roll by itself.
 *
 * @example
 * await waitFor(kube, web, { until: (live) => rolloutStatus(live).done });
 */
export function rolloutStatus(workload: DeepReadonly<ObjectBase>): RolloutStatus {
  checkRolls(workload);
  const { kind, spec, status } = workload as DaemonSet | StatefulSet;
  if (kind !== ('Deployment' as string) && spec?.updateStrategy?.type !== 'RollingUpdate')
    throw new KeelsonError(
      `${qualifiedName(workload)} has no rollout to follow, since its strategy is not RollingUpdate`,
    );
  const noun = kind === 'DaemonSet' ? 'daemon set' : kind.toLowerCase();
  if ((status?.observedGeneration ?? 0) < (workload.metadata.generation ?? 1) || deadlineDoubtMs(workload) > 0)
    return { done: false, message: `Waiting for ${noun} spec update to be observed...` };
  if (kind === 'StatefulSet') return ofStatefulSet(workload as StatefulSet);

  const title = `${noun} "${workload.metadata.name}"`;
  const lack = kind === 'DaemonSet' ? lackOfDaemonSet(workload as DaemonSet) : lackOfDeployment(workload as Deployment);
  return lack === undefined
    ? { done: true, message: `${title} successfully rolled out` }
    : { done: false, message: `Waiting for ${title} rollout to finish: ${lack}...` };
}

function lackOfDeployment({ metadata, spec, status }: Deployment): string | undefined {
  const { replicas = 0, updatedReplicas: updated = 0, availableReplicas: available = 0, conditions } = status ?? {};
  const wanted = spec?.replicas ?? 0;
  if (conditions?.find(({ type }) => type === 'Progressing')?.reason === 'ProgressDeadlineExceeded')
    throw new KeelsonError(`deployment "${metadata.name}" exceeded its progress deadline`);
  if (updated < wanted) return `${updated} out of ${wanted} new replicas have been updated`;
  if (replicas > updated) return `${replicas - updated} old replicas are pending termination`;
  return available < updated ? `${available} of ${updated} updated replicas are available` : undefined;
}

function lackOfDaemonSet({ status }: DaemonSet): string | undefined {
  const { updatedNumberScheduled: updated = 0, numberAvailable = 0 } = status ?? {};
  const wanted = status?.desiredNumberScheduled ?? 0;
  if (updated < wanted) return `${updated} out of ${wanted} new pods have been updated`;
  return numberAvailable < wanted ? `${numberAvailable} of ${wanted} updated pods are available` : undefined;
}

function ofStatefulSet({ spec, status }: StatefulSet): RolloutStatus {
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

/**
 * Has a Deployment, a DaemonSet or a StatefulSet replace its Pods, by kubectl's annotation on their template.
 *
 * @example
 * await restartRollout(kube, web);
 */
export async function restartRollout<Read = KubeObject>(
  kube: Client,
  workload: ObjectRef<Read, unknown>,
  options: Omit<WriteOptions, 'subresource'> = {},
): Promise<Read> {
  const { namespace, signal, timeoutMs } = options;
  const live = (await kube.get(workload, { namespace, signal, timeoutMs })) as Deployment;
  refuseNamesake(workload, live);
  checkRolls(live);
  if (live.spec?.paused === true) throw new KeelsonError(`${qualifiedName(live)} is paused, and cannot be restarted`);
  // The time has whole seconds, and the same one again would change nothing.
  const now = (): string => new Date().toISOString().replace(/\.\d+/, '');
  while (live.spec?.template.metadata?.annotations?.[RESTARTED_AT] === now()) await sleep(100, signal);
  const strategic = { spec: { template: { metadata: { annotations: { [RESTARTED_AT]: now() } } } } };
  return (await kube.patch(live, { ...options, strategic })) as Read;
}

function checkRolls(object: DeepReadonly<ObjectBase>): void {
  if (object.apiVersion !== 'apps/v1' || !['Deployment', 'DaemonSet', 'StatefulSet'].includes(object.kind))
    throw new KeelsonError(`${qualifiedName(object)} has no rollout; a Deployment, DaemonSet or StatefulSet has`);
}
