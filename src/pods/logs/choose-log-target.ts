// Which Pods `kubectl logs` reads: one of a workload's unless `--all-pods` is given, and all that match a selector.
import type { Client } from '../../client/client.js';
import type { Pod } from '../../kinds/core/v1.js';
import { isGroup, listGroup, onePodOf, readTarget } from '../find-pod.js';
import { checkPodOptions, type PodOptions, type PodTarget } from '../options.js';

/** What `chooseLogTarget` takes. */
export interface ChooseLogTargetOptions extends PodOptions {
  /** Chooses every Pod of a workload, and not only one. */
  allPods?: boolean | undefined;
}

/** The Pods whose logs are to be read. */
export interface LogTarget {
  /** What to give `logs` or `logStream`: the one Pod, the workload, or the kind `Pod`, which needs the same selector. */
  target: PodTarget;
  /** The chosen Pods, among those that exist now. */
  pods: Pod[];
  /** How many Pods there were to choose from, before any wait. */
  matches: number;
}

/**
 * Chooses Pods as `kubectl logs` does. Unlike `findPod`, it takes a Pod that has completed, and prefers one that has
 * restarted often. It waits for a workload to have a first Pod, but not for a selector to have a match.
 *
 * @example
 * const { target } = await chooseLogTarget(kube, web);
 * for await (const { text } of logs(kube, target)) console.log(text);
 */
export async function chooseLogTarget(
  kube: Client,
  target: PodTarget,
  options: ChooseLogTargetOptions = {},
): Promise<LogTarget> {
  checkPodOptions('chooseLogTarget', options, [], ['allPods']);
  const found = await readTarget(kube, target, options);
  if (!isGroup(found)) return { target: found, pods: [found], matches: 1 };

  const pods = await listGroup(kube, found, options.signal);
  const matches = pods.length;
  if (found.owner === undefined) return { target, pods, matches };
  if (options.allPods === true && matches > 0) return { target: found.owner, pods, matches };
  const best = await onePodOf(kube, found, options, 'read');
  return { target: options.allPods === true ? found.owner : best, pods: [best], matches };
}
