import * as http from 'node:http';
import * as https from 'node:https';

import type { Carrier, Endpoint, HttpRequest, HttpResponse } from './contract.js';
import { tlsOptionsOf } from './dial.js';

/** Kept-alive HTTP/1.1 connections, for plain HTTP and for servers that offer nothing newer. */
export class Http1Pool implements Carrier {
  readonly #server: URL;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(endpoint: Endpoint) {
    this.#server = endpoint.server;
    this.#protocol = endpoint.server.protocol === 'https:' ? https : http;
    this.#agent = new this.#protocol.Agent({ ...tlsOptionsOf(endpoint), keepAlive: true });
  }

  send({ method, path, headers, body, signal }: HttpRequest): Promise<HttpResponse> {
    return new Promise((resolve, reject) => {
      const request = this.#protocol.request(this.#server, { method, path, headers, signal, agent: this.#agent });
      // Node frames the body of a DELETE only if it is told the length.
      if (body !== undefined) request.setHeader('content-length', Buffer.byteLength(body));
      request.once('response', (reply) => resolve({ status: reply.statusCode!, headers: reply.headers, body: reply }));
      request.on('error', reject);
      request.end(body);
    });
  }

  close(): void {
    this.#agent.destroy();
  }
}
