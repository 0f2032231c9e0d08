import { backoffMs, sleep } from '../core/async/sleep.js';
import { isNetworkError } from '../core/errors.js';
import type { HttpRequest, HttpResponse } from './contract.js';
import { isConnectionLost, RequestRefused } from './failures.js';

/** As many as client-go makes. */
const MAX_RETRIES = 10;
/** Enough to get past pooled connections that the server has dropped. */
const MAX_BROKEN_RETRIES = 3;

type Head = Pick<HttpResponse, 'status' | 'headers'>;

interface RetryOptions extends Pick<HttpRequest, 'method' | 'signal' | 'upgrade'> {
  /** By `performance.now()`. A wait that would outlast it is not begun, so the caller gets the server's own answer. */
  deadline: number;
}

/** Makes an attempt at a request again for as long as that is safe, which for a write means that it took no effect. */
export async function withRetries<Reply extends Head>(
  attempt: () => Promise<Reply>,
  options: RetryOptions,
): Promise<Reply> {
  // The GET that opens a WebSocket may run a command.
  const isRead = (options.method === 'GET' || options.method === 'HEAD') && options.upgrade === undefined;
  for (let retries = 0, broken = 0; ; retries++) {
    let waitMs: number | undefined;
    try {
      const reply = await attempt();
      waitMs = retryAfterMs(reply, isRead);
      if (waitMs === undefined || retries >= MAX_RETRIES || performance.now() + waitMs >= options.deadline)
        return reply;
    } catch (error) {
      if (!isNetworkError(error) || !isSafeToRepeat(error.cause, isRead) || ++broken > MAX_BROKEN_RETRIES) throw error;
      waitMs = broken === 1 ? 0 : backoffMs(broken, 50, 1000);
    }
    await sleep(waitMs, options.signal);
  }
}

/** After a broken connection a write may have landed. */
function isSafeToRepeat(cause: unknown, isRead: boolean): boolean {
  return isRead ? isConnectionLost(cause) : cause instanceof RequestRefused;
}

/** 429 and 503 turn a request away. After any other failure of the server's, as after a timeout, a write may have landed. */
function retryAfterMs({ status, headers }: Head, isRead: boolean): number | undefined {
  const seconds = String(headers['retry-after']);
  const mayRepeat = status === 429 || status === 503 || (isRead && status >= 500);
  return mayRepeat && /^\d+$/.test(seconds) ? Number(seconds) * 1000 : undefined;
}
