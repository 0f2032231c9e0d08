// Combines abort signals and deadlines, without leaving listeners on a signal that outlives the work.
import { after } from './timers.js';

/**
 * Node prints a warning once a signal has more than ten listeners, and many calls may share one signal.
 * So each signal gets one listener, `tellWaiting`, and this map holds the callbacks that it calls.
 */
const waiting = new WeakMap<AbortSignal, Set<() => void>>();

function tellWaiting(this: AbortSignal): void {
  for (const callback of waiting.get(this)!) callback();
}

/** Calls back when the signal aborts, or at once if it has. It returns the function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  const isAborted = signal?.aborted;
  if (isAborted === true) callback();
  if (signal === undefined || isAborted === true) return () => {};
  const callbacks = waiting.get(signal) ?? new Set();
  waiting.set(signal, callbacks);
  if (callbacks.size === 0) signal.addEventListener('abort', tellWaiting, { once: true });
  callbacks.add(callback);
  return () => {
    if (callbacks.delete(callback) && callbacks.size === 0) signal.removeEventListener('abort', tellWaiting);
  };
}

/** The `check` that was given to `checkOnRead` for each signal. */
const checks = new WeakMap<AbortSignal, () => void>();

/**
 * Runs `check` each time code reads `signal.aborted` or calls `signal.throwIfAborted()`, on this signal or on one that
 * is later derived from it in this file. `check` may abort the signal. A leader's Lease deadline needs this, since a
 * timer is not enough: after the process was blocked or frozen, other code could write before the timer fires.
 */
export function checkOnRead(signal: AbortSignal, check: () => void): void {
  const isAborted = (): boolean => {
    check();
    return Reflect.get(AbortSignal.prototype, 'aborted', signal);
  };
  const throwIfAborted = (): void => {
    if (isAborted()) throw signal.reason;
  };
  checks.set(signal, check);
  Object.defineProperties(signal, { aborted: { get: isAborted }, throwIfAborted: { value: throwIfAborted } });
}

function inheritChecks(signal: AbortSignal, parents: readonly (AbortSignal | undefined)[]): void {
  const inherited = parents.flatMap((parent) => (parent && checks.get(parent)) ?? []);
  if (inherited.length > 0) checkOnRead(signal, () => inherited.forEach((check) => check()));
}

/** Keeps each controller of `weaklyFollowing` alive for as long as its signal is. */
const controllers = new WeakMap<AbortSignal, AbortController>();
const onceCollected = new FinalizationRegistry<() => void>((unlisten) => unlisten());

/**
 * Gives a signal that aborts when any parent does, for an owner that is never closed, such as a client from `with`. Its
 * listeners leave the parents when the signal is garbage collected. `AbortSignal.any` would do the same, but refuses a
 * signal from another realm, such as a Jest sandbox.
 */
export function weaklyFollowing(...parents: AbortSignal[]): AbortSignal {
  const controller = new AbortController();
  const weak = new WeakRef(controller);
  controllers.set(controller.signal, controller);
  for (const parent of parents)
    onceCollected.register(
      controller,
      onAbort(parent, () => weak.deref()?.abort(parent.reason)),
    );
  inheritChecks(controller.signal, parents);
  return controller.signal;
}

/** A signal that aborts when any parent does, or at a deadline. `release` removes its listeners and its timer. */
export class AbortScope {
  readonly #controller = new AbortController();
  readonly #unlisten: (() => void)[];
  #cancelDeadline: (() => void) | undefined;
  readonly signal: AbortSignal = this.#controller.signal;

  constructor(...parents: (AbortSignal | undefined)[]) {
    this.#unlisten = parents.map((parent) => onAbort(parent, () => this.abort(parent?.reason)));
    inheritChecks(this.signal, parents);
  }

  abort(reason?: unknown): void {
    this.#controller.abort(reason);
  }

  /** Replaces any earlier deadline. Even one of `Infinity` keeps the process alive. */
  abortAfter(ms: number, reason: () => Error): void {
    this.clearDeadline();
    this.#cancelDeadline = after(ms, () => this.abort(reason()));
  }

  clearDeadline(): void {
    this.#cancelDeadline?.();
  }

  release(): void {
    this.clearDeadline();
    for (const unlisten of this.#unlisten) unlisten();
  }
}

/** Waits for `work`, but rejects as soon as the signal aborts. The work itself goes on, so other callers may share it. */
export function abortable<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    const unlisten = onAbort(signal, () => reject(signal.reason as Error));
    work.finally(unlisten).then(resolve, reject);
  });
}
