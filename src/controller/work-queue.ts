import { AbortScope, onAbort } from '../core/async/abort.js';
import { backoffMs } from '../core/async/sleep.js';
import { after } from '../core/async/timers.js';
import { TimeoutError } from '../core/errors.js';
import { Histogram } from '../endpoints/prometheus.js';
import type { ObjectKey } from '../watch/informer/indexer.js';
import { keyOf } from '../watch/reflector/store.js';

/** What happens to a key after its run. */
export type Verdict = { next: 'rest' | 'retry' } | { next: 'requeue'; afterMs: number };

export interface QueueTerms {
  concurrency: number;
  timeoutMs: number;
  backoff: { firstMs: number; maxMs: number };
  /** Aborts the signals of the runs. */
  signal: AbortSignal;
  /** Processes one key. It must never reject. */
  run: (key: ObjectKey, signal: AbortSignal) => Promise<Verdict>;
  /** Called when a run outlasts `timeoutMs`, after its signal has aborted with this error. */
  onTimeout: (key: ObjectKey, error: Error) => void;
}

/**
 * - `waiting`: for a timer, after a failure or a requeue.
 * - `ready`: in line.
 * - `running`: if it is added meanwhile, it is `isDirty`, and gets in line when the run ends.
 */
interface Item {
  key: ObjectKey;
  state: 'waiting' | 'ready' | 'running';
  /** When it became `ready` or `running`. */
  since: number;
  isDirty: boolean;
  failures: number;
  cancelWait?: () => void;
  next: Item | undefined;
}

/** The buckets of client-go's workqueue metrics: 10 ns to 1,000 s. */
const DURATION_BOUNDS = Array.from({ length: 12 }, (_, step) => Number(`1e${step - 8}`));

/**
 * client-go's rate-limited workqueue, with its workers. It runs keys in the order that they came, merges duplicates,
 * and never runs one key twice at once. An idle key takes no memory.
 */
export class WorkQueue {
  readonly #terms: QueueTerms;
  readonly #items = new Map<string, Item>();
  readonly #running = new Map<Item, Promise<void>>();
  #first: Item | undefined;
  #last: Item | undefined;
  /** Runs that count against `concurrency`. One that has timed out does not, so that it holds up only its own key. */
  #busy = 0;
  #dispatch: ReturnType<typeof setImmediate> | undefined;
  #isClosed = false;
  readonly counts = { depth: 0, adds: 0, retries: 0 };
  readonly waitSeconds: Histogram = new Histogram(DURATION_BOUNDS);
  readonly workSeconds: Histogram = new Histogram(DURATION_BOUNDS);

  constructor(terms: QueueTerms) {
    this.#terms = terms;
  }

  /** Queues a key, and cuts short any backoff that it is in. */
  add(key: ObjectKey): void {
    if (this.#isClosed) return;
    let item = this.#items.get(keyOf(key));
    if (item === undefined) {
      item = { key, state: 'waiting', since: 0, isDirty: false, failures: 0, next: undefined };
      this.#items.set(keyOf(key), item);
    }
    if (item.state === 'running') item.isDirty = true;
    else if (item.state === 'waiting') this.#makeReady(item);
  }

  /**
   * Forgets the key of a deleted object: its timer ends, and a later object of that name does not inherit its backoff.
   */
  forget(key: ObjectKey): void {
    const item = this.#items.get(keyOf(key));
    if (item === undefined) return;
    item.failures = 0;
    if (item.state === 'running') item.isDirty = true;
    if (item.state !== 'waiting') return;
    item.cancelWait?.();
    this.#items.delete(keyOf(key));
  }

  /** Starts no more runs, and resolves when those that are under way have ended. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearImmediate(this.#dispatch);
    for (const item of this.#items.values()) item.cancelWait?.();
    await Promise.all(this.#running.values());
  }

  /** The runs that are under way. */
  running(): { key: ObjectKey; seconds: number }[] {
    return Array.from(this.#running.keys(), ({ key, since }) => ({ key, seconds: secondsSince(since) }));
  }

  #makeReady(item: Item): void {
    item.cancelWait?.();
    item.state = 'ready';
    item.since = performance.now();
    if (this.#last === undefined) this.#first = item;
    else this.#last.next = item;
    this.#last = item;
    this.counts.depth++;
    this.counts.adds++;
    this.#wake();
  }

  /**
   * Starts runs in a later turn of the event loop. Otherwise a long queue of quick runs would starve the renewal of the
   * Lease.
   */
  #wake(): void {
    if (this.#isClosed) return;
    this.#dispatch ??= setImmediate(() => {
      this.#dispatch = undefined;
      while (this.#first !== undefined && this.#busy < this.#terms.concurrency && !this.#isClosed) {
        const item = this.#first;
        this.#first = item.next;
        if (item.next === undefined) this.#last = undefined;
        item.next = undefined;
        this.counts.depth--;
        this.#start(item);
      }
    });
  }

  #start(item: Item): void {
    const { timeoutMs, run, onTimeout, signal } = this.#terms;
    this.waitSeconds.observe(secondsSince(item.since));
    item.state = 'running';
    item.since = performance.now();
    item.isDirty = false;
    this.#busy++;

    let isOverdue = false;
    const scope = new AbortScope(signal);
    const cancelTimeout = after(timeoutMs, () => {
      const error = new TimeoutError(`the reconcile has run for more than its reconcileTimeoutMs of ${timeoutMs}`);
      isOverdue = true;
      scope.abort(error);
      onTimeout(item.key, error);
      this.#busy--;
      this.#wake();
    });
    // A run that ignores the stop must not keep the process alive.
    onAbort(scope.signal, cancelTimeout);
    const ended = run(item.key, scope.signal).then((verdict) => {
      cancelTimeout();
      scope.release();
      if (!isOverdue) this.#busy--;
      this.#running.delete(item);
      this.workSeconds.observe(secondsSince(item.since));
      if (!this.#isClosed) this.#settle(item, verdict);
    });
    this.#running.set(item, ended);
  }

  #settle(item: Item, verdict: Verdict): void {
    const { firstMs, maxMs } = this.#terms.backoff;
    item.state = 'waiting';
    item.failures = verdict.next === 'retry' ? item.failures + 1 : 0;
    if (verdict.next !== 'rest') this.counts.retries++;
    if (item.isDirty) this.#makeReady(item);
    else if (verdict.next === 'rest') this.#items.delete(keyOf(item.key));
    else {
      const waitMs = verdict.next === 'requeue' ? verdict.afterMs : backoffMs(item.failures, firstMs, maxMs);
      item.cancelWait = after(waitMs, () => this.#makeReady(item));
    }
    this.#wake();
  }
}

function secondsSince(start: number): number {
  return (performance.now() - start) / 1000;
}
