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

/** Timers hold 32 bits, and fire at once when given more. */
export const MAX_TIMER_MS: number = 2 ** 31 - 1;

/** A `setTimeout` for any time. `Infinity` never comes, but keeps the process alive. It returns the function that cancels it. */
export function after(ms: number, callback: () => void): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const wait = (leftMs: number): void => {
    timer =
      leftMs > MAX_TIMER_MS ? setTimeout(wait, MAX_TIMER_MS, leftMs - MAX_TIMER_MS) : setTimeout(callback, leftMs);
  };
  wait(ms);
  return () => clearTimeout(timer);
}

/** For work with no deadline. Neither a connection that is being made nor a credential plugin keeps the process alive. */
export function keepingAlive<Result>(work: Result | Promise<Result>): Promise<Result> {
  return Promise.resolve(work).finally(after(Infinity, () => {}));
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

/** A signal that follows others and may have a deadline. Unlike `AbortSignal.any`, it lets go of them on `release`. */
export class AbortScope {
  readonly #controller = new AbortController();
  readonly #unlisten: (() => void)[];
  #cancelDeadline: (() => void) | undefined;
  readonly signal: AbortSignal = this.#controller.signal;

  constructor(...parents: (AbortSignal | undefined)[]) {
    this.#unlisten = parents.map((parent) => onAbort(parent, () => this.abort(parent?.reason)));
    const inherited = parents.flatMap((parent) => (parent && checks.get(parent)) ?? []);
    if (inherited.length > 0) checkOnRead(this.signal, () => inherited.forEach((check) => check()));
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

/** Gives a generator a signal that aborts when its reader leaves. It would not hear of that while a `next` is pending. */
export function leavable<Item>(start: (left: AbortSignal) => AsyncGenerator<Item, void>): AsyncGenerator<Item, void> {
  const leaving = new AbortController();
  const items = start(leaving.signal);
  const [leave, fail] = [items.return.bind(items), items.throw.bind(items)];
  items.return = (value): ReturnType<typeof leave> => (leaving.abort(), leave(value));
  items.throw = (error): ReturnType<typeof fail> => (leaving.abort(), fail(error));
  return items;
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let cancel: (() => void) | undefined;
  try {
    await abortable(new Promise<void>((resolve) => (cancel = after(ms, resolve))), signal);
  } finally {
    cancel?.();
  }
}

/** How long to wait after `failures` in a row: doubling up to a cap, less up to half so that clients spread out. */
export function backoffMs(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), maxMs) * (1 - Math.random() / 2);
}
