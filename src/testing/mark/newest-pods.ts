import type { Client } from '../../client/client.js';
import { valueAt } from '../../core/json/field-path.js';
import type { KubeObject } from '../../core/object.js';
import type { LabelSelector } from '../../core/selectors/selector.js';
import type { Workload } from '../../status/workload.js';

const REVISION = 'deployment.kubernetes.io/revision';

/** The Pods that a workload's controller has made from its latest template, and that have not ended. */
export async function newestPodsOf(kube: Client, workload: KubeObject, signal: AbortSignal): Promise<KubeObject[]> {
  const { kind, metadata, status } = workload as Workload;
  if (kind !== 'Job' && status?.observedGeneration !== metadata.generation) return [];
  const labelSelector = valueAt(workload, ['spec', 'selector']) as LabelSelector;
  const options = { namespace: metadata.namespace, labelSelector, signal };
  const isOwned = (each: KubeObject): boolean =>
    !each.metadata.deletionTimestamp && (each.metadata.ownerReferences ?? []).some(({ uid }) => uid === metadata.uid);

  if (kind === 'Deployment') {
    const { items } = await kube.list({ apiVersion: 'apps/v1', kind: 'ReplicaSet' }, options);
    const revisionOf = (each: KubeObject): number => Number(each.metadata.annotations?.[REVISION] ?? 0);
    const [newest] = items.filter(isOwned).sort((a, b) => revisionOf(b) - revisionOf(a));
    return newest === undefined ? [] : newestPodsOf(kube, newest, signal);
  }
  const isNewest = ({ metadata: { labels } }: KubeObject): boolean => {
    if (kind === 'StatefulSet') return labels?.['controller-revision-hash'] === status?.updateRevision;
    if (kind !== 'DaemonSet') return true;
    return labels?.['pod-template-generation'] === metadata.annotations?.['deprecated.daemonset.template.generation'];
  };
  const fieldSelector = 'status.phase!=Failed,status.phase!=Succeeded';
  const { items } = await kube.list({ apiVersion: 'v1', kind: 'Pod' }, { ...options, fieldSelector });
  return items.filter((pod) => isOwned(pod) && isNewest(pod));
}
