import { abortable } from '../../core/async/abort.js';
import { dial, isForwarded, type DialOptions } from '../connection/dial.js';
import { proxyHeaders } from '../connection/proxy-tunnel.js';
import { type ConnectionPool, headersWithLength, type HttpRequest, type HttpResponse } from '../contract.js';
import { PinnedAgent } from './http1-request.js';

/** Keep-alive HTTP/1.1 connections, for plain HTTP and for servers that do not offer HTTP/2. */
export class Http1Pool implements ConnectionPool {
  readonly #dialOptions: DialOptions;
  readonly #agent: PinnedAgent;

  constructor(dialOptions: DialOptions) {
    const { endpoint } = dialOptions;
    const peer = isForwarded(endpoint) ? endpoint.proxy! : endpoint.server;
    this.#dialOptions = dialOptions;
    this.#agent = new PinnedAgent(peer, async () => (await dial(dialOptions, ['http/1.1'])).ref(), { keepAlive: true });
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    const { endpoint } = this.#dialOptions;
    const { server, proxy } = endpoint;
    const headers = { ...headersWithLength(request), host: server.host };
    const target = isForwarded(endpoint)
      ? { path: server.origin + request.path, headers: { ...headers, ...proxyHeaders(proxy!) } }
      : { headers };
    // Node reports an abort only once the request has a socket, so `abortable` reports one that comes during the dial.
    const { message } = await abortable(this.#agent.send({ ...request, ...target }), request.signal);
    return { status: message.statusCode!, headers: message.headers, body: message };
  }

  drain(): void {
    this.#agent.keepSocketAlive = (): boolean => false;
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }
}
