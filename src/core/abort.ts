/**
 * Node prints a warning once a signal has more than ten listeners, and many calls may share one signal.
 * So each signal gets one listener, which serves them all.
 */
const waiting = new WeakMap<AbortSignal, Set<() => void>>();

/** Calls back when the signal aborts, or at once if it has. It returns the function that stops listening. */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (signal?.aborted === true) callback();
  if (signal === undefined || signal.aborted) return () => {};
  let callbacks = waiting.get(signal);
  if (callbacks === undefined) {
    const created = (callbacks = new Set());
    waiting.set(signal, created);
    signal.addEventListener('abort', () => created.forEach((each) => each()), { once: true });
  }
  callbacks.add(callback);
  return () => void callbacks.delete(callback);
}

/** Timers hold 32 bits, and fire at once when given more. */
export const MAX_TIMER_MS: number = 2 ** 31 - 1;

/** A signal that follows others and may have a deadline. Unlike `AbortSignal.any`, it lets go of them on `release`. */
export class AbortScope {
  readonly #controller = new AbortController();
  readonly #unlisten: (() => void)[];
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly signal: AbortSignal = this.#controller.signal;

  constructor(...parents: (AbortSignal | undefined)[]) {
    this.#unlisten = parents.map((parent) => onAbort(parent, () => this.abort(parent?.reason)));
  }

  abort(reason?: unknown): void {
    this.#controller.abort(reason);
  }

  /** Replaces any earlier deadline. `Infinity` never comes, but like any other it keeps the process alive. */
  abortAfter(ms: number, reason: () => Error): void {
    this.clearDeadline();
    const expire = (): void => (ms > MAX_TIMER_MS ? this.abortAfter(ms - MAX_TIMER_MS, reason) : this.abort(reason()));
    this.#timer = setTimeout(expire, Math.min(ms, MAX_TIMER_MS));
  }

  clearDeadline(): void {
    clearTimeout(this.#timer);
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

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await abortable(new Promise((resolve) => (timer = setTimeout(resolve, Math.min(ms, MAX_TIMER_MS)))), signal);
  } finally {
    clearTimeout(timer);
  }
}

/** How long to wait after `failures` in a row: doubling up to a cap, less up to half so that clients spread out. */
export function backoffMs(failures: number, firstMs: number, maxMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), maxMs) * (1 - Math.random() / 2);
}
