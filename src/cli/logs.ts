import type { Client } from '../client/client.js';
import { KeelsonError } from '../core/errors.js';
import { Pod } from '../kinds/core/v1.js';
import { isGroup, listGroup, onePodOf, readTarget } from '../pods/find-pod.js';
import { isTime } from '../pods/logs/log-options.js';
import { logStream, type LogStreamOptions } from '../pods/logs/logs.js';
import type { PodTarget } from '../pods/options.js';
import { withClient } from './connect.js';
import { containerIn, type PodFlags, targetOf } from './pod-target.js';
import { printNote, printStream, printWarning } from './print.js';

interface LogFlags extends PodFlags {
  selector?: string;
  allContainers?: boolean;
  allPods?: boolean;
  follow?: boolean;
  previous?: boolean;
  tail?: number;
  since?: number;
  sinceTime?: string;
  limitBytes?: number;
  timestamps?: boolean;
  prefix?: boolean;
  ignoreErrors?: boolean;
  maxLogRequests?: number;
  insecureSkipTlsVerifyBackend?: boolean;
}

// Both are kubectl's.
const TAIL_WITH_SELECTOR = 10;
const POD_TIMEOUT_MS = 20_000;

export async function runLogs(word: string | undefined, container: string | undefined, given: LogFlags): Promise<void> {
  if (container && given.container) throw new KeelsonError('name the container either after the Pod or with -c');
  const flags = container ? { ...given, container } : given;
  if ((word === undefined) === !flags.selector) throw new KeelsonError('logs needs either a Pod or -l');
  const options = optionsOf(flags);
  await withClient(flags, async (kube) => {
    const target = await chooseTarget(kube, word, flags, options);
    if (target !== undefined) await printStream(logStream(kube, target, options), process.stdout);
  });
}

function optionsOf(flags: LogFlags): LogStreamOptions {
  const { tail = flags.selector ? TAIL_WITH_SELECTOR : -1, limitBytes = 0, maxLogRequests = Infinity } = flags;
  const { allContainers, follow, previous, timestamps, sinceTime } = flags;
  if (flags.container && allContainers === true)
    throw new KeelsonError('--all-containers cannot be combined with a container');
  if (tail < -1) throw new KeelsonError('--tail must be -1 or more');
  if (limitBytes < 0) throw new KeelsonError('--limit-bytes must be 0 or more');
  if (maxLogRequests < 1) throw new KeelsonError('--max-log-requests must be 1 or more');
  if (sinceTime && !isTime(sinceTime))
    throw new KeelsonError('--since-time must be a time such as 2025-01-31T12:00:00Z');
  return {
    allContainers,
    follow,
    previous,
    timestamps,
    labelSelector: flags.selector || undefined,
    container: flags.container || undefined,
    tail: tail < 0 ? undefined : tail,
    sinceMs: flags.since || undefined,
    sinceTime: sinceTime || undefined,
    limitBytes: limitBytes || undefined,
    prefix: flags.prefix === true || flags.allPods === true,
    maxStreams: maxLogRequests,
    insecureSkipTlsVerifyBackend: flags.insecureSkipTlsVerifyBackend,
    podTimeoutMs: flags.podRunningTimeout ?? POD_TIMEOUT_MS,
    onError: flags.ignoreErrors === true ? (error): void => printWarning(error.message) : undefined,
  };
}

/** Like kubectl, it takes one Pod of a workload unless told otherwise, and says what it has chosen. */
async function chooseTarget(
  kube: Client,
  word: string | undefined,
  flags: LogFlags,
  options: LogStreamOptions,
): Promise<PodTarget | undefined> {
  const target = word === undefined ? Pod : await targetOf(kube, word);
  const found = await readTarget(kube, target, options);
  const pods = isGroup(found) ? await listGroup(kube, found, undefined) : [found];
  const isForOne = !isGroup(found) || (word !== undefined && flags.allPods !== true);
  const chosen = isForOne ? [await onePodOf(kube, found, options, 'read')] : pods;
  if (chosen.length < pods.length) printNote(`Found ${pods.length} pods, using pod/${chosen[0]!.metadata.name}`);
  if (flags.allContainers !== true) for (const pod of chosen) containerIn(pod, flags);
  if (isForOne) return chosen[0];
  if (word !== undefined && pods.length === 0) await onePodOf(kube, found, options, 'read');
  else if (pods.length === 0 && (flags.follow !== true || flags.podRunningTimeout === undefined)) {
    printNote(`No resources found in ${kube.namespace} namespace.`);
    return undefined;
  }
  return target;
}
