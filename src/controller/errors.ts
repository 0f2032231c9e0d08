import { isErrorNamed, KeelsonError } from '../core/errors.js';

/** Another replica took the Lease, or it could not be renewed in time. The work has been told to stop. */
export class LeaseLostError extends KeelsonError {
  override readonly name = 'LeaseLostError';
}

/**
 * For a reconcile to throw when trying again cannot help. It is reported, and the object waits for its next change.
 *
 * @example
 * if (site.spec.replicas > 100) throw new TerminalError('at most 100 replicas are supported');
 */
export class TerminalError extends KeelsonError {
  override readonly name = 'TerminalError';
}

/** `applyChildren` was given an object that exists, and that does not have the reconciled object as its controller. */
export class NotOwnedError extends KeelsonError {
  override readonly name = 'NotOwnedError';
}

/** Whether `applyChildren` refused to take over an object. */
export function isNotOwnedError(error: unknown): error is NotOwnedError {
  return isErrorNamed(error, 'NotOwnedError');
}

/** Whether a Lease was lost. */
export function isLeaseLostError(error: unknown): error is LeaseLostError {
  return isErrorNamed(error, 'LeaseLostError');
}

/** Whether a reconcile gave up on its object. */
export function isTerminalError(error: unknown): error is TerminalError {
  return isErrorNamed(error, 'TerminalError');
}
