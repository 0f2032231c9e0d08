import { AbortScope } from './abort.js';
import { backoffMs, sleep } from './sleep.js';

export interface PollTerms {
  /** The first pause. Each later one is twice as long, up to `longestPauseMs`. */
  firstPauseMs: number;
  /** Without it, every pause is exactly `firstPauseMs`. */
  longestPauseMs?: number | undefined;
  signal?: AbortSignal | undefined;
  /** When `ms` have passed, the poll is aborted with `error()`, even in the middle of a look. */
  deadline?: { ms: number; error: () => Error } | undefined;
}

/**
 * Calls `look` until it gives something other than `undefined`, and gives that: apimachinery's `wait.PollUntil`. The
 * first look is made at once, as round 1. `look` must pass its signal on to whatever it waits for.
 */
export async function poll<Result>(
  { firstPauseMs, longestPauseMs, signal, deadline }: PollTerms,
  look: (round: number, signal: AbortSignal) => Promise<Result | undefined> | Result | undefined,
): Promise<Result> {
  const scope = new AbortScope(signal);
  if (deadline !== undefined) scope.abortAfter(deadline.ms, deadline.error);
  try {
    for (let round = 1; ; round++) {
      const result = await look(round, scope.signal);
      if (result !== undefined) return result;
      const pauseMs = longestPauseMs === undefined ? firstPauseMs : backoffMs(round, firstPauseMs, longestPauseMs);
      await sleep(pauseMs, scope.signal);
    }
  } finally {
    scope.release();
  }
}
