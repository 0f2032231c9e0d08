// Calls to a user's callbacks, whose exceptions must not end keelson's own loops.
import { KeelsonError } from '../errors.js';

/** Calls a user's function, and gives what it throws, or later rejects with, to `onFailure`. */
export function callGuarded(call: () => unknown, onFailure: (thrown: unknown) => void): void {
  try {
    const result = call();
    if (isPromise(result)) result.then(undefined, onFailure);
  } catch (thrown) {
    onFailure(thrown);
  }
}

/** Throws if a callback that must be synchronous has returned a promise. A later rejection of that promise is dropped. */
export function refusePromise<Result>(result: Result, name: string): Result {
  if (!isPromise(result)) return result;
  result.then(undefined, () => {});
  throw new KeelsonError(`"${name}" must not be async`);
}

export function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}
