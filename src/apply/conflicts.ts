import { isApiError } from '../core/errors.js';

/** How often a write is tried while other writers keep coming in between. kubectl tries as often. */
export const MAX_ATTEMPTS: number = 6;

/** Runs `write` until it meets no conflict. After each one, `catchUp` reads the object again, or gives up by throwing. */
export async function retryingConflicts<Result>(
  write: () => Promise<Result>,
  catchUp: (conflict: Error) => Promise<unknown>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await write();
    } catch (error) {
      if (!isApiError(error, 'Conflict') || attempt === MAX_ATTEMPTS) throw error;
      await catchUp(error);
    }
  }
}
