// What the requests of watches, logs, metrics and health checks share between the two entry points.
import { PassThrough } from 'node:stream';

import { type BaseKubeConfig, serverOf } from '../config/kube-config.js';
import type { Security } from '../config/security.js';
import { type Received, send, type Sending } from './send.js';

export type Prepared = [Sending, Security];

/** An entry point's way to make a GET from a KubeConfig, and its errors. */
export interface Requester {
  prepare(path: string, query?: object): Promise<Prepared>;
  refusal: (reply: Received) => Error;
  /** Replaces an error other than a refusal. */
  failure?: (error: unknown) => unknown;
}

/** The URL of the current cluster. Without one, these requests fail in other words than `makeApiClient` does. */
export function activeServerOf(config: BaseKubeConfig): string {
  if (!config.getCurrentCluster()) throw new Error('No currently active cluster');
  return serverOf(config);
}

export function isSuccess({ status }: Received): boolean {
  return status >= 200 && status < 300;
}

/** Sends a request, and throws unless the server accepts it. */
export async function sendAccepted(
  prepared: Prepared,
  { refusal, failure = (error) => error }: Omit<Requester, 'prepare'>,
): Promise<Received> {
  const reply = await send(...prepared).catch((error: unknown) => Promise.reject(failure(error) as Error));
  if (!isSuccess(reply)) throw refusal(reply);
  return reply;
}

/**
 * A stream of a response's body. It emits `response` once the server has accepted the request, and `error` if the
 * request fails.
 */
export class StreamingRequest extends PassThrough {
  private readonly controller = new AbortController();

  constructor([sending, security]: Prepared, errors: Omit<Requester, 'prepare'>) {
    super();
    const read = async (): Promise<void> => {
      const reply = await sendAccepted(
        [{ ...sending, signal: this.controller.signal, isStream: true }, security],
        errors,
      );
      this.emit('response', { statusCode: reply.status, headers: reply.headers });
      for await (const chunk of reply.chunks()) await new Promise((resolve) => this.write(chunk, resolve));
      this.end();
    };
    this.once('close', () => this.controller.abort()).once('end', () => this.emit('complete'));
    read().catch((error: unknown) => this.destroy(error as Error));
  }

  abort(): void {
    if (this.destroyed) return;
    this.destroy();
    this.emit('abort');
  }
}
