// `kubectl logs --follow` for several containers at once. Unlike kubectl, it also follows restarts and later Pods.
import { PassThrough } from 'node:stream';

import type { Client } from '../../client/client.js';
import { abortable, onAbort } from '../../core/async/abort.js';
import { poll } from '../../core/async/poll.js';
import { backoffMs, sleep } from '../../core/async/sleep.js';
import { after } from '../../core/async/timers.js';
import { isApiError, isNetworkError, KeelsonError } from '../../core/errors.js';
import { Pod } from '../../kinds/core/v1.js';
import { report } from '../../watch/report-error.js';
import { watch } from '../../watch/watch.js';
import { DEFAULT_POD_TIMEOUT_MS, listGroup, noPodError, type PodGroup } from '../find-pod.js';
import { hasLog, isOverForGood, isYetToRun, statusOf } from './container-state.js';
import { JobTracker } from './job-tracker.js';
import { LogCursor } from './log-cursor.js';
import type { LogOptions } from './log-options.js';
import { type LogPiece, type LogSource, readLines, sourcesOf } from './read-log.js';

type Terms = LogOptions & { signal: AbortSignal };

/** What is known of one container's log. */
interface Followed {
  cursor: LogCursor;
  /** The container's `restartCount` when its log was last opened, or -1 before that. */
  restarts: number;
  isOpen: boolean;
}

const POLL_MS = 1000;

/**
 * Follows the logs of `pods` at once. Given the `group` that they belong to, it follows that group's later Pods too.
 * The caller must abort `terms.signal` when it stops reading.
 */
export function followLogs(
  kube: Client,
  pods: Pod[],
  group: PodGroup | undefined,
  terms: Terms,
): AsyncIterable<LogPiece> {
  return new Follower(kube, group, terms).start(pods);
}

/** Work whose end the caller knows, such as a Job that it watches. */
interface Run {
  /** Resolves when the run starts no more containers. */
  finished: Promise<void>;
  owns: (pod: Pod) => boolean;
}

/**
 * Follows every container of a run's Pods, each from its first start, until the run has finished and the logs have
 * ended. The caller must abort `terms.signal` when it stops reading.
 */
export function followRun(kube: Client, group: PodGroup, run: Run, terms: Terms): AsyncIterable<LogPiece> {
  return new Follower(kube, group, { ...terms, allContainers: true, follow: true }, run).start([]);
}

class Follower {
  readonly #kube: Client;
  readonly #group: PodGroup | undefined;
  readonly #terms: Terms;
  readonly #merged = new PassThrough({ objectMode: true, highWaterMark: 1 });
  /** By uid, each Pod as it was last seen, with its logs by container. */
  readonly #pods = new Map<string, { pod: Pod; logs: Map<string, Followed> }>();
  readonly #jobs: JobTracker | undefined;
  readonly #knownRun: Run | undefined;
  #hasRunFinished = false;
  #isAwaitingJobs = false;
  #open = 0;
  #hasOpened = false;
  #stopWaiting: (() => void) | undefined;

  constructor(kube: Client, group: PodGroup | undefined, terms: Terms, run?: Run) {
    this.#kube = kube;
    this.#knownRun = run;
    this.#group = group;
    this.#terms = terms;
    this.#jobs = group && run === undefined ? new JobTracker(kube, group) : undefined;
  }

  start(pods: Pod[]): AsyncIterable<LogPiece> {
    onAbort(this.#terms.signal, () => (this.#stopWaiting?.(), this.#merged.destroy()));
    for (const pod of pods) this.#see(pod, this.#terms);
    if (this.#group !== undefined) this.#run(this.#watch(this.#group));
    if (this.#knownRun !== undefined) this.#run(this.#awaitRun(this.#knownRun, this.#group!));
    this.#endIfNoLogExpected();
    return this.#merged;
  }

  /** The watch may lag behind the run's end, so a list finds the last Pods. */
  async #awaitRun({ finished }: Run, group: PodGroup): Promise<void> {
    await finished;
    await this.#list(group);
    this.#hasRunFinished = true;
    this.#endIfNoLogExpected();
  }

  #run(work: Promise<void>): void {
    work.catch((error: unknown) => this.#merged.destroy(error as Error));
  }

  async #watch(group: PodGroup): Promise<void> {
    const { namespace, labelSelector } = group;
    const { signal } = this.#terms;
    try {
      for await (const { type, object } of watch(this.#kube, Pod, { namespace, labelSelector, signal })) {
        if (type === 'DELETED') this.#pods.delete(object.metadata.uid);
        else this.#see(object);
        this.#endIfNoLogExpected();
      }
    } catch (error) {
      // `kubectl logs` does not watch Pods, so a Role that was written for it may forbid that. Listing them again and
      // again will do.
      if (!isApiError(error, 'Forbidden') && !isApiError(error, 'MethodNotAllowed')) throw error;
      await poll({ firstPauseMs: POLL_MS, signal }, () => this.#list(group));
    }
  }

  async #list(group: PodGroup): Promise<void> {
    const pods = await listGroup(this.#kube, group, this.#terms.signal);
    const uids = new Set(pods.map(({ metadata }) => metadata.uid));
    for (const uid of this.#pods.keys()) if (!uids.has(uid)) this.#pods.delete(uid);
    for (const pod of pods) this.#see(pod);
    this.#endIfNoLogExpected();
  }

  /**
   * Records a Pod's latest state, and opens the log of each container that has started or restarted since. By default
   * such a log is read from its first line: `tail` and `sinceMs` apply only to the Pods that were there at the start.
   */
  #see(pod: Pod, terms: Terms = { ...this.#terms, tail: undefined, sinceMs: undefined }): void {
    if (this.#knownRun?.owns(pod) === false) return;
    const logs = this.#pods.get(pod.metadata.uid)?.logs ?? new Map<string, Followed>();
    this.#pods.set(pod.metadata.uid, { pod, logs });
    this.#jobs?.addOwnerOf(pod);
    for (const source of sourcesOf(pod, terms)) {
      const log = logs.get(source.container) ?? { cursor: new LogCursor(terms), restarts: -1, isOpen: false };
      const restarts = statusOf(source)?.restartCount ?? 0;
      const isNew = log.restarts < restarts && (this.#group === undefined || hasLog(source));
      if (!isNew || log.isOpen || !this.#merged.writable) continue;
      // A container that waits for a restart still gives its last run as its current log, so that run is not missed.
      const hasMissedRun = this.#knownRun !== undefined && restarts > log.restarts + 1 && !isYetToRun(source);
      logs.set(source.container, Object.assign(log, { restarts, isOpen: true }));
      this.#run(this.#follow(source, log, hasMissedRun));
    }
  }

  async #follow(source: LogSource, log: Followed, hasMissedRun: boolean): Promise<void> {
    const { signal, onError, maxStreams = Infinity } = this.#terms;
    this.#stopWaiting?.();
    this.#stopWaiting = undefined;
    this.#hasOpened = true;
    if (++this.#open > maxStreams) {
      throw new KeelsonError(`there are more logs to follow than the limit of ${maxStreams}`);
    }
    try {
      if (hasMissedRun) await this.#readPreviousRun(source);
      await this.#readRun(source, log);
    } catch (error) {
      if (signal.aborted) return;
      if (this.#knownRun !== undefined || !(await this.#hasLeft(source.pod))) {
        if (onError === undefined) throw error;
        report('logs', error, onError);
      }
    }
    log.isOpen = false;
    this.#open--;
    const latest = this.#pods.get(source.pod.metadata.uid);
    if (latest !== undefined) this.#see(latest.pod);
    this.#endIfNoLogExpected();
  }

  /** The kubelet may have dropped that log already, which must not keep the current one from being read. */
  async #readPreviousRun(source: LogSource): Promise<void> {
    const { signal, onError } = this.#terms;
    try {
      for await (const piece of readLines(this.#kube, source, { previous: true, signal })) await this.#give(piece);
    } catch (error) {
      signal.throwIfAborted();
      report('logs', error, onError);
    }
  }

  async #give(piece: LogPiece): Promise<void> {
    await abortable(new Promise((resolve) => this.#merged.write(piece, resolve)), this.#terms.signal);
  }

  /**
   * Reads the log of one run of a container. A lost connection can look like the log's end, so the log is opened again
   * for as long as that run lasts.
   */
  async #readRun(source: LogSource, { cursor, restarts }: Followed): Promise<void> {
    const { signal } = this.#terms;
    const mayGoOn = (): boolean => {
      const pod = this.#group === undefined ? undefined : this.#pods.get(source.pod.metadata.uid)?.pod;
      const status = pod && statusOf({ ...source, pod });
      const isRunning = status?.state?.running !== undefined && status.restartCount === restarts;
      return cursor.canResume && isRunning && !this.#hasRunFinished;
    };
    for (let tries = 1; ; tries++) {
      try {
        for await (const piece of cursor.read(this.#kube, source)) {
          tries = 1;
          await this.#give(piece);
        }
      } catch (error) {
        if (!isNetworkError(error) || !mayGoOn()) throw error;
      }
      if (!mayGoOn()) return;
      await sleep(backoffMs(tries, 250, 5000), signal);
    }
  }

  /**
   * Whether a Pod has left the group or is being deleted, in which case a failure of its log is not an error. The watch
   * may lag, so a new list decides.
   */
  async #hasLeft({ metadata }: Pod): Promise<boolean> {
    if (this.#group === undefined) return false;
    const pods = await listGroup(this.#kube, this.#group, this.#terms.signal).catch(() => undefined);
    return pods?.some((pod) => pod.metadata.uid === metadata.uid && isStaying(pod)) === false;
  }

  /**
   * Polls the Jobs until all have finished or a log opens. A Job's back-off can last minutes, so `podTimeoutMs` does
   * not limit this wait.
   */
  async #awaitJobs(jobs: JobTracker, group: PodGroup): Promise<void> {
    const { signal } = this.#terms;
    this.#isAwaitingJobs = true;
    await poll({ firstPauseMs: POLL_MS, signal }, async () => {
      if (this.#open > 0) return true;
      await jobs.refresh(signal, () => this.#list(group));
      return jobs.mayStartPods ? undefined : true;
    });
    this.#isAwaitingJobs = false;
    this.#endIfNoLogExpected();
  }

  /** Ends the output when no log is open, unless a Job, a restart or a new Pod may still bring another. */
  #endIfNoLogExpected(): void {
    const group = this.#group;
    const { signal, podTimeoutMs = DEFAULT_POD_TIMEOUT_MS } = this.#terms;
    if (this.#open > 0 || signal.aborted || !this.#merged.writable) return;
    if (this.#knownRun !== undefined) {
      if (this.#hasRunFinished) this.#merged.end();
      return;
    }
    if (this.#hasOpened && this.#jobs?.mayStartPods === true && podTimeoutMs !== Infinity) {
      this.#stopWaiting?.();
      this.#stopWaiting = undefined;
      if (!this.#isAwaitingJobs) this.#run(this.#awaitJobs(this.#jobs, group!));
      return;
    }
    const staying = [...this.#pods.values()].map(({ pod }) => pod).filter(isStaying);
    const sources = staying.flatMap((pod) => sourcesOf(pod, this.#terms));
    const hasSeenAll = sources.length > 0 || (this.#hasOpened && this.#jobs?.ownsGroup === true);
    const isOver = hasSeenAll && sources.every(isOverForGood) && podTimeoutMs !== Infinity;
    if (group === undefined || isOver) return void this.#merged.end();
    this.#stopWaiting ??= after(podTimeoutMs, () => {
      if (this.#hasOpened) return void this.#merged.end();
      const known = [...this.#pods.values()].flatMap(({ pod }) => sourcesOf(pod, this.#terms));
      this.#merged.destroy(noPodError(group, podTimeoutMs, known.find(isYetToRun)?.pod));
    });
  }
}

function isStaying({ metadata }: Pod): boolean {
  return metadata.deletionTimestamp === undefined;
}
