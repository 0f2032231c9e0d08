import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';

import { sleep } from '../core/abort.js';
import { codeOf } from '../core/errors.js';
import type { Carrier, Endpoint, HttpRequest, HttpResponse } from './contract.js';
import { networkError } from './dial.js';
import { Http1Pool } from './http1-pool.js';
import { Http2NotOffered, Http2Pool, RequestRefused } from './http2-pool.js';

/** As many as client-go makes. */
const MAX_THROTTLED_RETRIES = 10;
/** Enough to get past pooled connections that the server has dropped. */
const MAX_BROKEN_RETRIES = 2;

const CUT_SHORT = 'it closed in the middle of a reply';

/** Sends requests to one server, over the best protocol that it offers. It repeats only what is safe to repeat. */
export class Transport {
  readonly endpoint: Endpoint;
  #carrier: Carrier;

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint;
    this.#carrier = endpoint.server.protocol === 'https:' ? new Http2Pool(endpoint) : new Http1Pool(endpoint);
  }

  /** Resolves when the reply's headers come. It rejects with a `NetworkError`, or with the signal's reason. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    const prefixed = { ...request, path: this.endpoint.server.pathname.replace(/\/$/, '') + request.path };
    for (let throttled = 0, broken = 0; ;) {
      const carrier = this.#carrier;
      let response: HttpResponse;
      try {
        response = await carrier.send(prefixed);
      } catch (error) {
        if (error instanceof Http2NotOffered) {
          if (this.#carrier === carrier) this.#carrier = new Http1Pool(this.endpoint);
        } else if (request.signal.aborted || !isSafeToRepeat(request, error) || ++broken > MAX_BROKEN_RETRIES) {
          throw this.#failure(error, request.signal);
        }
        continue;
      }
      const seconds = retryAfterSeconds(response);
      if (seconds === undefined || ++throttled > MAX_THROTTLED_RETRIES) return response;
      response.body.resume();
      await sleep(seconds * 1000, request.signal);
    }
  }

  /** The whole of a reply's body, as text. */
  async readText({ body, headers }: HttpResponse, signal: AbortSignal): Promise<string> {
    try {
      const bytes = await new Promise<Buffer>((resolve, reject) => {
        const chunks: Buffer[] = [];
        const cutShort = (): void => reject(body.errored ?? new Error(CUT_SHORT));
        if (body.destroyed) cutShort();
        body.on('data', (chunk: Buffer) => chunks.push(chunk));
        body.once('end', () => (wasReset(body) ? cutShort() : resolve(Buffer.concat(chunks))));
        body.once('close', () => body.readableEnded || cutShort());
        body.on('error', reject);
      });
      return (headers['content-encoding'] === 'gzip' ? await promisify(gunzip)(bytes) : bytes).toString();
    } catch (error) {
      throw this.#failure(error, signal);
    }
  }

  /** A reply's body as it comes. Leaving the loop ends the request. */
  async *readChunks({ body }: HttpResponse, signal: AbortSignal): AsyncGenerator<Uint8Array, void> {
    try {
      yield* body as AsyncIterable<Buffer>;
      if (wasReset(body)) throw new Error(CUT_SHORT);
    } catch (error) {
      throw this.#failure(error, signal);
    }
  }

  close(): void {
    this.#carrier.close();
  }

  #failure(error: unknown, signal: AbortSignal): unknown {
    return signal.aborted ? signal.reason : networkError(this.endpoint, error);
  }
}

/** After a broken connection a write may have landed, so only a read is sent again. */
function isSafeToRepeat({ method }: HttpRequest, error: unknown): boolean {
  if (error instanceof RequestRefused) return true;
  return method === 'GET' && /^(?:ECONNRESET|EPIPE|ERR_HTTP2_.*)$/.test(String(codeOf(error)));
}

function retryAfterSeconds({ status, headers }: HttpResponse): number | undefined {
  const seconds = String(headers['retry-after']);
  return (status === 429 || status >= 500) && /^\d+$/.test(seconds) ? Number(seconds) : undefined;
}

/** When its connection drops, an HTTP/2 stream ends as if it were whole, but with a reset code. */
function wasReset(body: HttpResponse['body']): boolean {
  return 'rstCode' in body && Boolean(body.rstCode);
}
