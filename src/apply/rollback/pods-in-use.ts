import { isApiError } from '../../core/errors.js';
import { controllerOf, type KubeObject } from '../../core/object.js';
import { isPodOf } from '../../status/current-pods.js';
import { readyConditionOf } from '../../status/workload.js';
import type { RunContext } from '../run/run.js';

const Pod = { apiVersion: 'v1', kind: 'Pod' };

/**
 * The ready Pods whose needs no workload's template shows: those with no controller, and those of `stalled`. These are
 * restored workloads that did not become ready, so the Pods of their failed version may be the ones that serve.
 */
export async function podsInUse(
  { kube, signal, limit }: RunContext,
  namespaces: Iterable<string | undefined>,
  stalled: readonly KubeObject[],
): Promise<KubeObject[]> {
  const lists = await limit.map(new Set(namespaces), async (namespace) => {
    try {
      const workloads = stalled.filter(({ metadata }) => metadata.namespace === namespace);
      const inUse: KubeObject[] = [];
      for await (const pod of kube.iterate(Pod, { namespace, signal })) {
        const isServing = pod.metadata.deletionTimestamp === undefined && readyConditionOf(pod) !== undefined;
        if (isServing && (!controllerOf(pod) || workloads.some((workload) => isPodOf(workload, pod)))) inUse.push(pod);
      }
      return inUse;
    } catch (error) {
      if (!isApiError(error, 'Forbidden')) throw error;
      return [];
    }
  });
  return lists.flat();
}
