// Optimistic concurrency: read an object, write it, and start over if another writer came in between.
// client-go calls this `retry.RetryOnConflict`.
import { type ApiError, isApiError } from '../errors.js';
import { backoffMs, sleep } from './sleep.js';

/** How often to try. The waits between attempts grow from `firstWaitMs` to one second. */
export interface ConflictBackoff {
  maxAttempts: number;
  firstWaitMs: number;
}

/** Outlasts about 15 seconds of contention. */
const DEFAULT_BACKOFF: ConflictBackoff = { maxAttempts: 25, firstWaitMs: 10 };

/** What an attempt of `retryWhileContended` returns when another writer has come in between. */
export const CONTENDED: unique symbol = Symbol('contended');

/**
 * Calls `prepare`, which reads an object and returns the write to make, and then makes that write. If the server
 * answers the write with a `Conflict`, both steps are repeated, and `prepare` is passed that error. An error that
 * `prepare` itself throws is final, even a `Conflict`.
 */
export function retryOnConflict<Result>(
  signal: AbortSignal | undefined,
  prepare: (conflict: ApiError | undefined) => Promise<() => Result | Promise<Result>>,
): Promise<Result> {
  let conflict: ApiError | undefined;
  return retryWhileContended<Result>(signal, DEFAULT_BACKOFF, async (isLast) => {
    const write = await prepare(conflict);
    try {
      return await write();
    } catch (error) {
      if (!isApiError(error, 'Conflict') || isLast) throw error;
      conflict = error;
      return CONTENDED;
    }
  });
}

/**
 * The loop of `retryOnConflict`, for a caller that has other signs of a competing writer, such as `AlreadyExists`.
 * `attempt` returns `CONTENDED` to be called again. When `isLast` is true, it must return a result or throw instead.
 */
export async function retryWhileContended<Result>(
  signal: AbortSignal | undefined,
  { maxAttempts, firstWaitMs }: ConflictBackoff,
  attempt: (isLast: boolean) => Promise<Result | typeof CONTENDED>,
): Promise<Result> {
  for (let count = 1; ; count++) {
    const result = await attempt(count >= maxAttempts);
    if (result !== CONTENDED) return result;
    await sleep(backoffMs(count, firstWaitMs, 1000), signal);
  }
}
