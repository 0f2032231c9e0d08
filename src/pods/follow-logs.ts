import { PassThrough } from 'node:stream';

import type { Client } from '../client/client.js';
import { abortable, after, onAbort } from '../core/abort.js';
import { isApiError, KeelsonError } from '../core/errors.js';
import { type ContainerStatus, Pod } from '../kinds/core/v1.js';
import { report } from '../watch/failures.js';
import { watch } from '../watch/watch.js';
import { DEFAULT_POD_TIMEOUT_MS, listGroup, noPodError, type PodGroup } from './find-pod.js';
import type { LogOptions } from './log-options.js';
import { hasCompleted, hasStarted } from './rank-pods.js';
import { type LogPiece, type LogSource, readLines, sourcesOf } from './read-log.js';

type Terms = LogOptions & { signal: AbortSignal };

const FROM_THE_START = { tail: undefined, sinceMs: undefined, sinceTime: undefined };

/** Follows the logs of some Pods at once, and given their group, those of its later Pods too. The signal must end it. */
export function followLogs(
  kube: Client,
  pods: Pod[],
  group: PodGroup | undefined,
  terms: Terms,
): AsyncIterable<LogPiece> {
  return new Follower(kube, group, terms).start(pods);
}

class Follower {
  readonly #kube: Client;
  readonly #group: PodGroup | undefined;
  readonly #terms: Terms;
  readonly #merged = new PassThrough({ objectMode: true, highWaterMark: 1 });
  /** By a Pod's uid and a container's name, the restart count of the last run that was opened. */
  readonly #runs = new Map<string, Map<string, number>>();
  #open = 0;
  #everOpened = 0;
  #stopWaiting: (() => void) | undefined;

  constructor(kube: Client, group: PodGroup | undefined, terms: Terms) {
    this.#kube = kube;
    this.#group = group;
    this.#terms = terms;
  }

  start(pods: Pod[]): AsyncIterable<LogPiece> {
    const { signal } = this.#terms;
    onAbort(signal, () => (this.#stopWaiting?.(), this.#merged.destroy()));
    for (const pod of pods) this.#openNewRuns(pod, this.#terms);
    if (this.#group !== undefined) this.#run(this.#watch(this.#group));
    if (this.#open === 0) this.#run(this.#endIfSpent());
    return this.#merged;
  }

  #run(work: Promise<void>): void {
    work.catch((error: unknown) => this.#merged.destroy(error as Error));
  }

  async #watch({ namespace, labelSelector }: PodGroup): Promise<void> {
    const { signal, onError } = this.#terms;
    try {
      for await (const { type, object } of watch(this.#kube, Pod, { namespace, labelSelector, signal })) {
        if (type === 'DELETED') this.#runs.delete(object.metadata.uid);
        else this.#openNewRuns(object, { ...this.#terms, ...FROM_THE_START });
      }
    } catch (error) {
      // kubectl needs no watch, so a Role that was written for it may allow none.
      if (!isApiError(error, 'Forbidden')) throw error;
      report('logs', new KeelsonError(`later Pods will be noticed late: ${error.message}`, { cause: error }), onError);
    }
  }

  #openNewRuns(pod: Pod, terms: Terms): void {
    const runs = this.#runs.get(pod.metadata.uid) ?? new Map<string, number>();
    this.#runs.set(pod.metadata.uid, runs);
    for (const source of sourcesOf(pod, terms)) {
      const restarts = statusOf(source)?.restartCount ?? 0;
      if ((runs.get(source.container) ?? -1) >= restarts || (this.#group !== undefined && !hasLog(source))) continue;
      runs.set(source.container, restarts);
      this.#run(this.#read(source, terms));
    }
  }

  async #read(source: LogSource, terms: Terms): Promise<void> {
    const { signal, onError, maxStreams = Infinity } = terms;
    this.#stopWaiting?.();
    this.#everOpened++;
    if (++this.#open > maxStreams)
      throw new KeelsonError(`there are more logs to follow than the limit of ${maxStreams}`);
    try {
      for await (const piece of readLines(this.#kube, source, terms)) {
        await abortable(new Promise((resolve) => this.#merged.write(piece, resolve)), signal);
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!(await this.#hasLeft(source.pod))) {
        if (onError === undefined) throw error;
        report('logs', error, onError);
      }
    }
    if (--this.#open === 0) await this.#endIfSpent();
  }

  /** That a Pod of a group goes away is routine, whatever becomes of its log. */
  async #hasLeft({ metadata }: Pod): Promise<boolean> {
    if (this.#group === undefined) return false;
    const pods = await listGroup(this.#kube, this.#group, this.#terms.signal).catch(() => undefined);
    return pods?.some((pod) => pod.metadata.uid === metadata.uid && isStaying(pod)) === false;
  }

  /** With no log open, it ends, unless there is reason to expect another. The watch may lag, so a list decides. */
  async #endIfSpent(): Promise<void> {
    const [group, opened] = [this.#group, this.#everOpened];
    if (group === undefined) return void this.#merged.end();
    const { signal, podTimeoutMs = DEFAULT_POD_TIMEOUT_MS } = this.#terms;
    const pods = await listGroup(this.#kube, group, signal);
    for (const pod of pods) this.#openNewRuns(pod, { ...this.#terms, ...FROM_THE_START });
    if (this.#everOpened !== opened || signal.aborted) return;

    const staying = pods.filter(isStaying);
    const starting = staying.find((pod) => !hasCompleted(pod) && sourcesOf(pod, this.#terms).some(isYetToRun));
    const isExpecting = staying.length === 0 || starting !== undefined || podTimeoutMs === Infinity;
    this.#stopWaiting = after(isExpecting ? podTimeoutMs : 0, () => {
      if (opened === 0) this.#merged.destroy(noPodError(group, podTimeoutMs, starting));
      else this.#merged.end();
    });
  }
}

function isStaying({ metadata }: Pod): boolean {
  return metadata.deletionTimestamp === undefined;
}

function statusOf({ pod: { status }, container }: LogSource): ContainerStatus | undefined {
  const all = [status?.initContainerStatuses, status?.containerStatuses, status?.ephemeralContainerStatuses];
  return all.flatMap((statuses) => statuses ?? []).find(({ name }) => name === container);
}

/** A container that waits to be restarted still has the log of its last run. */
function hasLog(source: LogSource): boolean {
  return !isYetToRun(source) || statusOf(source)?.lastState?.terminated !== undefined;
}

function isYetToRun(source: LogSource): boolean {
  const status = statusOf(source);
  return status === undefined ? !hasStarted(source.pod) : status.state?.waiting !== undefined;
}
