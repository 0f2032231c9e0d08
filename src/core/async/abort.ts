import { after } from './timers.js';

/**
 * Node prints a warning once a signal has more than ten listeners, and many calls may share one signal.
 * So each signal gets one listener, which serves them all, for as long as any of them waits.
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

/** For each signal that `checkOnRead` has prepared, what to run before it is read. */
const checks = new WeakMap<AbortSignal, () => void>();

/**
 * Has `check`, which may abort the signal, run whenever that or a scope that follows it is read. A timer is not enough
 * for a deadline that must hold: after the process was blocked or frozen, other code runs before the timer does.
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

const controllers = new WeakMap<AbortSignal, AbortController>();
const onceCollected = new FinalizationRegistry<() => void>((unlisten) => unlisten());

/**
 * A signal that follows others for as long as anyone holds it, where no one can say when it is done with.
 * `AbortSignal.any` takes no signal from another realm.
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

/** A signal that follows others and may have a deadline. Unlike `AbortSignal.any`, it lets go of them on `release`. */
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

/** Waits for shared work, which goes on for the others if this caller's signal aborts. */
export function abortable<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (signal === undefined) return work;
  return new Promise((resolve, reject) => {
    const unlisten = onAbort(signal, () => reject(signal.reason as Error));
    work.finally(unlisten).then(resolve, reject);
  });
}
