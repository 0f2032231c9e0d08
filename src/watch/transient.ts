import { isApiError, isNetworkError, isTimeoutError, type KeelsonError } from '../core/errors.js';
import { isConnectionLost } from '../transport/failures.js';

/** Whether waiting may mend a failure. */
export function isTransient(error: unknown): error is KeelsonError {
  return (
    isNetworkError(error) || isTimeoutError(error) || (isApiError(error) && (error.code === 429 || error.code >= 500))
  );
}

/**
 * Whether a first request is worth retrying. A server that has never been reached or trusted is more likely a mistake
 * than an outage.
 */
export function isWorthWaitingFor(error: unknown): boolean {
  return isNetworkError(error) ? isConnectionLost(error.cause) : isTransient(error);
}
