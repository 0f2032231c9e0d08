import { Option } from 'commander';

import type { Client } from '../../../client/client.js';
import { KeelsonError } from '../../../core/errors.js';
import { Pod } from '../../../kinds/core/v1.js';
import { chooseLogTarget } from '../../../pods/logs/choose-log-target.js';
import { isTime } from '../../../pods/logs/log-options.js';
import { logStream, type LogStreamOptions } from '../../../pods/logs/logs.js';
import type { PodTarget } from '../../../pods/options.js';
import { withClient } from '../../connect.js';
import { selector } from '../../flags/common.js';
import { containerFlag, containerIn, POD_ARG, type PodFlags, podTimeout, targetOf } from '../../flags/pod.js';
import { duration, integer } from '../../flags/values.js';
import { printNote, printStream, printWarning } from '../../terminal/print.js';
import { Verb } from '../../verb.js';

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

// These two defaults are kubectl's.
const TAIL_WITH_SELECTOR = 10;
const POD_TIMEOUT_MS = 20_000;

export function define(verb: Verb): void {
  verb
    .argument('[pod]', POD_ARG)
    .argument('[container]', 'the same as -c')
    .completes('pod')
    .flags(containerFlag(), selector())
    .option('--all-containers', 'read every container')
    .option('--all-pods', 'read every Pod of a workload, with --prefix')
    .option('-f, --follow', 'go on with later lines, and with -l or --all-pods, with later Pods')
    .option('-p, --previous', 'read the run before the last restart')
    .option('--tail <lines>', 'begin this many lines before the end; -1 is all (default: all, or 10 with -l)', integer)
    .addOption(new Option('--since <duration>', 'begin this long ago').argParser(duration).conflicts('sinceTime'))
    .option('--since-time <time>', 'begin at this time, in RFC 3339')
    .option('--limit-bytes <count>', 'end each log after this many bytes', integer)
    .option('--timestamps', 'begin each line with its time')
    .option('--prefix', 'begin each line with its Pod and container')
    .option('--ignore-errors', 'go on when one log cannot be read')
    .option('--max-log-requests <count>', 'fail sooner than follow more logs than this (default: no limit)', integer)
    .option('--insecure-skip-tls-verify-backend', "have the API server not check the node's certificate")
    .flags(podTimeout('20s'))
    .examples('logs web-0 -c app --tail=100', 'logs -f deploy/web --all-pods')
    .handler(runLogs);
}

async function runLogs(given: LogFlags, [word, container]: string[]): Promise<void> {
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

/** Prints kubectl's notes about the choice of Pods and containers. It gives `undefined` if there is nothing to read. */
async function chooseTarget(
  kube: Client,
  word: string | undefined,
  flags: LogFlags,
  { labelSelector, podTimeoutMs }: LogStreamOptions,
): Promise<PodTarget | undefined> {
  const given = word === undefined ? Pod : await targetOf(kube, word);
  const options = { labelSelector, podTimeoutMs, allPods: flags.allPods };
  const { target, pods, matches } = await chooseLogTarget(kube, given, options);
  if (pods.length < matches) printNote(`Found ${matches} pods, using pod/${pods[0]!.metadata.name}`);
  if (flags.allContainers !== true) for (const pod of pods) containerIn(pod, flags);
  if (pods.length > 0 || (flags.follow === true && flags.podRunningTimeout !== undefined)) return target;
  printNote(`No resources found in ${kube.namespace} namespace.`);
  return undefined;
}
