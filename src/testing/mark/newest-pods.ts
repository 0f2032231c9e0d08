import type { Client } from '../../client/client.js';
import { controllerOf, type KubeObject } from '../../core/object.js';
import { hasUnseenChange, isOldPod, isPodOf, newestReplicaSetOf, podSelectorOf } from '../../status/current-pods.js';

const POD = { apiVersion: 'v1', kind: 'Pod' };
const REPLICA_SET = { apiVersion: 'apps/v1', kind: 'ReplicaSet' };

/** Lists the Pods that a workload's controller has made from its latest template, and that have not ended. */
export async function newestPodsOf(kube: Client, workload: KubeObject, signal: AbortSignal): Promise<KubeObject[]> {
  if (hasUnseenChange(workload)) return [];
  const options = { namespace: workload.metadata.namespace, labelSelector: podSelectorOf(workload), signal };
  const replicaSet =
    workload.kind === 'Deployment'
      ? newestReplicaSetOf(workload, (await kube.list(REPLICA_SET, options)).items)
      : undefined;
  const { items } = await kube.list(POD, { ...options, fieldSelector: 'status.phase!=Failed,status.phase!=Succeeded' });
  // A Pod with no controller may be a test's own, so it is left alone until it is adopted.
  return items.filter(
    (pod) =>
      !pod.metadata.deletionTimestamp &&
      controllerOf(pod) !== undefined &&
      isPodOf(workload, pod) &&
      !isOldPod(workload, pod, replicaSet),
  );
}
