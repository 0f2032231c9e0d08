import { isApiError, isNetworkError, isTimeoutError, type KeelsonError } from '../core/errors.js';
import { isBrokenLink } from '../transport/retry.js';

/** Whether waiting may mend a failure. */
export function isTransient(error: unknown): error is KeelsonError {
  return (
    isNetworkError(error) || isTimeoutError(error) || (isApiError(error) && (error.code === 429 || error.code >= 500))
  );
}

/** For a first request. A server that cannot be reached or trusted is then more likely a mistake than an outage. */
export function isWorthWaitingFor(error: unknown): boolean {
  return isNetworkError(error) ? isBrokenLink(error.cause) : isTransient(error);
}
