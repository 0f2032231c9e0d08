import { type ApiError, isApiError } from '../errors.js';
import { backoffMs, sleep } from './sleep.js';

/** With the waits between them, about 15 seconds of contention. */
const MAX_ATTEMPTS = 25;

/**
 * `prepare` reads an object and gives the write to make. If that write meets a conflict, both are done again, and
 * `prepare` is given the conflict.
 */
export async function untilNoConflict<Result>(
  signal: AbortSignal | undefined,
  prepare: (conflict: ApiError | undefined) => Promise<() => Result | Promise<Result>>,
): Promise<Result> {
  let conflict: ApiError | undefined;
  for (let attempt = 1; ; attempt++) {
    const write = await prepare(conflict);
    try {
      return await write();
    } catch (error) {
      if (!isApiError(error, 'Conflict') || attempt === MAX_ATTEMPTS) throw error;
      conflict = error;
      await sleep(backoffMs(attempt, 10, 1000), signal);
    }
  }
}
