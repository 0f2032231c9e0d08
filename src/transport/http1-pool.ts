import { abortable } from '../core/async/abort.js';
import { type Carrier, headersWithLength, type HttpRequest, type HttpResponse } from './contract.js';
import { dial, isForwarded, type Line } from './dial.js';
import { PinnedAgent } from './http1-request.js';
import { proxyHeaders } from './proxy.js';

/** Kept-alive HTTP/1.1 connections, for plain HTTP and for servers that offer nothing newer. */
export class Http1Pool implements Carrier {
  readonly #line: Line;
  readonly #agent: PinnedAgent;

  constructor(line: Line) {
    const { endpoint } = line;
    const peer = isForwarded(endpoint) ? endpoint.proxy! : endpoint.server;
    this.#line = line;
    this.#agent = new PinnedAgent(peer, async () => (await dial(line, ['http/1.1'])).ref(), { keepAlive: true });
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    const { endpoint } = this.#line;
    const { server, proxy } = endpoint;
    const headers = { ...headersWithLength(request), host: server.host };
    const target = isForwarded(endpoint)
      ? { path: server.origin + request.path, headers: { ...headers, ...proxyHeaders(proxy!) } }
      : { headers };
    // Node holds back the news of an abort until the request has a socket.
    const { message } = await abortable(this.#agent.send({ ...request, ...target }), request.signal);
    return { status: message.statusCode!, headers: message.headers, body: message };
  }

  drain(): void {
    this.#agent.keepSocketAlive = (): boolean => false;
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }
}
