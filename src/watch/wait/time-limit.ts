// The time limit of a wait that reads its objects as well as watching them.
import { AbortScope } from '../../core/async/abort.js';

/** The limit of `waitFor` and `waitForEach`, unless the caller gives one. */
export const DEFAULT_TIMEOUT_MS = 300_000;

/** How far a read may run past the limit. A wait that has timed out reads once more, to say what is still missing. */
const LAST_READ_MS = 2000;

/**
 * Gives the scope for a wait's reads, which aborts with `timeout()` shortly after `timeoutMs`. A limit of 0 asks for
 * one look, however slow, so only the client's limit for a request applies then.
 */
export function scopeForReads(
  timeoutMs: number,
  timeout: () => Error,
  ...parents: (AbortSignal | undefined)[]
): AbortScope {
  const scope = new AbortScope(...parents);
  if (timeoutMs > 0) scope.abortAfter(timeoutMs + LAST_READ_MS, timeout);
  return scope;
}
