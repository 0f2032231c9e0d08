import { Agent, request as startRequest } from 'node:http';

import { abortable } from '../core/abort.js';
import type { Carrier, HttpRequest, HttpResponse } from './contract.js';
import { dial, isForwarded, type Line } from './dial.js';
import { proxyHeaders } from './proxy.js';

/** Kept-alive HTTP/1.1 connections, for plain HTTP and for servers that offer nothing newer. */
export class Http1Pool implements Carrier {
  readonly #line: Line;
  readonly #agent = new Agent({ keepAlive: true });

  constructor(line: Line) {
    this.#line = line;
    // TLS is part of dialling, so the plain agent serves for both schemes.
    this.#agent.createConnection = (_, done): undefined => {
      dial(line, ['http/1.1']).then((socket) => done?.(null, socket.ref()), done as (error: Error) => void);
    };
  }

  send({ method, path, headers, body, signal }: HttpRequest): Promise<HttpResponse> {
    const { endpoint } = this.#line;
    const { server, proxy } = endpoint;
    const target = isForwarded(endpoint)
      ? { path: server.origin + path, headers: { ...headers, host: server.host, ...proxyHeaders(proxy!) } }
      : { path, headers: { ...headers, host: server.host } };
    const response = new Promise<HttpResponse>((resolve, reject) => {
      const request = startRequest({ ...target, method, signal, agent: this.#agent });
      // Node frames the body of a DELETE only if it is told the length.
      if (body !== undefined) request.setHeader('content-length', Buffer.byteLength(body));
      request.once('response', (reply) => resolve({ status: reply.statusCode!, headers: reply.headers, body: reply }));
      request.on('error', reject);
      request.end(body);
    });
    // Node holds back the news of an abort until the request has a socket.
    return abortable(response, signal);
  }

  drain(): void {
    this.#agent.keepSocketAlive = (): boolean => false;
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }
}
