import type { Client } from '../../client/client.js';
import { isKeelsonError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import type { LabelSelector } from '../../core/selectors/selector.js';
import { whyPodIsSlow, whyPodIsStuck, whyPodsAreRefused } from '../../status/stuck-pod.js';

const Pod = { apiVersion: 'v1', kind: 'Pod' };
const OWNS_PODS = /^(?:(?:deployment|statefulset|daemonset|replicaset)\.apps|job\.batch)\//;
/** The explanation comes after the time is up, so it must not take long. */
const TIMEOUT_MS = 5000;

/** Explains an unready workload by its newest troubled Pod. It gives `undefined` if there is none, or if Pods cannot be listed. */
export async function troubleOfPods(
  kube: Client,
  object: KubeObject,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (qualifiedName(object).startsWith('pod/')) return whyPodIsStuck(object);
  if (!OWNS_PODS.test(qualifiedName(object))) return undefined;
  const refusal = whyPodsAreRefused(object);
  if (refusal !== undefined) return refusal;

  const { selector } = object['spec'] as { selector?: LabelSelector };
  if (selector === undefined) return undefined;
  const options = { namespace: object.metadata.namespace, labelSelector: selector, signal, timeoutMs: TIMEOUT_MS };
  const listed = await kube.list(Pod, options).catch((error: unknown) => {
    if (signal.aborted || !isKeelsonError(error)) throw error;
  });
  const newestFirst = (listed?.items ?? [])
    .filter(({ metadata }) => metadata.deletionTimestamp === undefined)
    .sort((a, b) => Date.parse(b.metadata.creationTimestamp) - Date.parse(a.metadata.creationTimestamp));
  for (const describe of [whyPodIsStuck, whyPodIsSlow]) {
    for (const pod of newestFirst) {
      const trouble = describe(pod);
      if (trouble !== undefined) return `${qualifiedName(pod)}: ${trouble}`;
    }
  }
  return undefined;
}
