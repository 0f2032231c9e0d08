// Calling a user's functions, and telling them of errors.
import { KeelsonError, messageOf } from '../core/errors.js';
import { isTransient } from './transient.js';

/** Anything can be thrown. An error is told by its shape, since it may come from another realm. */
export function asError(thrown: unknown): Error {
  const isError = typeof thrown === 'object' && thrown !== null && 'message' in thrown && 'stack' in thrown;
  return isError ? (thrown as Error) : new KeelsonError(messageOf(thrown), { cause: thrown });
}

/** The last resort for an error that has no caller to reject and no callback to take it. */
function warn(about: string, thrown: unknown): void {
  process.emitWarning(new KeelsonError(`${about}: ${messageOf(thrown)}`, { cause: thrown }));
}

/** Calls a user's function, and gives what it throws, or later rejects with, to `onFailure`. */
export function callGuarded(call: () => unknown, onFailure: (thrown: unknown) => void): void {
  try {
    const result = call();
    if (isPromise(result)) result.then(undefined, onFailure);
  } catch (thrown) {
    onFailure(thrown);
  }
}

/** Gives an error to a user's callback, or with none to `warn`. It never throws. */
export function report(about: string, thrown: unknown, onError: ((error: Error) => unknown) | undefined): void {
  if (onError === undefined) return warn(about, thrown);
  return callGuarded(
    () => onError(asError(thrown)),
    (failure) => warn(`onError, told of "${messageOf(thrown)}"`, failure),
  );
}

/** For a request that will be tried again. With no callback, a failure that waiting may mend is not worth a warning. */
export function reportRetried(about: string, thrown: unknown, onError: ((error: Error) => unknown) | undefined): void {
  if (onError !== undefined || !isTransient(thrown)) report(about, thrown, onError);
}

/** For a user's function that must give its result at once. The promise's own failure is superseded by this one. */
export function refusePromise<Result>(result: Result, name: string): Result {
  if (!isPromise(result)) return result;
  result.then(undefined, () => {});
  throw new KeelsonError(`"${name}" must not be async`);
}

function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}
