// Where an error goes that has no caller to reject: to the user's `onError`, or else into a process warning.
import { callGuarded } from '../core/async/guarded-call.js';
import { asError, KeelsonError, messageOf } from '../core/errors.js';
import { isTransient } from './transient.js';

function warn(about: string, thrown: unknown): void {
  process.emitWarning(new KeelsonError(`${about}: ${messageOf(thrown)}`, { cause: thrown }));
}

/** Gives an error to `onError`. Without that callback, the error becomes a warning that starts with `about`. Never throws. */
export function report(about: string, thrown: unknown, onError: ((error: Error) => unknown) | undefined): void {
  if (onError === undefined) return warn(about, thrown);
  return callGuarded(
    () => onError(asError(thrown)),
    (failure) => warn(`onError, told of "${messageOf(thrown)}"`, failure),
  );
}

/** Reports the failure of a request that will be retried. A transient failure goes to `onError`, but is not worth a warning. */
export function reportRetried(about: string, thrown: unknown, onError: ((error: Error) => unknown) | undefined): void {
  if (onError !== undefined || !isTransient(thrown)) report(about, thrown, onError);
}
