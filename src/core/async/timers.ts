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
