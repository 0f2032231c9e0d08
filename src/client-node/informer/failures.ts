// Sorts the errors of a program's list function and `Watch`. Either may be a stand-in, with errors of its own classes.
import { isConnectionLost } from '../../transport/failures.js';
import { isConnectionFailure } from '../http/rewording.js';

interface Failure {
  name?: string;
  message?: string;
  code?: unknown;
  statusCode?: unknown;
  cause?: { code?: unknown };
}

const fieldsOf = (error: unknown): Failure => error ?? {};

/** The HTTP status of a refusal, or 0 for any other error. */
export function statusOf(error: unknown): number {
  const { code, statusCode = code } = fieldsOf(error);
  return typeof statusCode === 'number' && statusCode >= 400 ? statusCode : 0;
}

export function isTimeout(error: unknown): boolean {
  return fieldsOf(error).name === 'TimeoutError';
}

/** Whether waiting may mend a failure: the server is busy, or the connection failed. */
export function isTransient(error: unknown): boolean {
  return isBusy(error) || isConnectionFailure(error) || isConnectionLost(error);
}

/** Whether a first list is worth retrying. A server that was never reached is more likely a mistake than an outage. */
export function isWorthWaitingFor(error: unknown): boolean {
  return isBusy(error) || isConnectionLost(fieldsOf(error).cause ?? error);
}

/** Whether the next watch can start from the same resourceVersion. If not, the informer must list again. */
export function canResumeAfter(error: unknown): boolean {
  // A server that was restored from a backup refuses a version that it has not reached, with a 504.
  if (/too large resource version/i.test(fieldsOf(error).message ?? '')) return false;
  return isTransient(error) || [401, 403].includes(statusOf(error));
}

/** Whether nock or undici's `MockAgent` had no reply. It will have none later, and retries would keep a test running. */
export function isUnmocked(error: unknown): boolean {
  const { code, cause, message = '' } = fieldsOf(error);
  return /^(?:ERR_NOCK|UND_MOCK)_/.test(String(cause?.code ?? code)) || message.includes('Nock: ');
}

function isBusy(error: unknown): boolean {
  return isTimeout(error) || statusOf(error) === 429 || statusOf(error) >= 500;
}
