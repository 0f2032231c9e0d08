// The requests that use only a KubeConfig and bypass any middleware: watches, logs, metrics and health checks.
import type { RequestOptions } from 'node:https';
import { PassThrough } from 'node:stream';

import { type BaseKubeConfig, serverOf } from '../config/kube-config.js';
import type { Security } from '../config/security.js';
import { type Received, send, type Sending } from './send.js';

export type Prepared = [Sending, Security];

export async function prepare(
  config: BaseKubeConfig,
  path: string,
  query?: Record<string, unknown>,
): Promise<Prepared> {
  const url = serverOf(config) + path;
  const security: Security = {};
  await config.applyToHTTPSOptions(security as RequestOptions);
  return [{ method: 'GET', url, query, headers: { accept: 'application/json, */*', ...security.headers } }, security];
}

export function isSuccess({ status }: Received): boolean {
  return status >= 200 && status < 300;
}

/**
 * A stream of a response's body. It emits `response` once the server has accepted the request, and `error` if the
 * request fails.
 */
export class StreamingRequest extends PassThrough {
  private readonly controller = new AbortController();

  constructor([sending, security]: Prepared, refusal: (reply: Received) => Error) {
    super();
    const read = async (): Promise<void> => {
      const reply = await send({ ...sending, signal: this.controller.signal, isStream: true }, security);
      if (!isSuccess(reply)) throw refusal(reply);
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
