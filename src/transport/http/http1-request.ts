// Packages such as nock and global-agent replace `http.request`, and give each request a connection of their own, which
// ignores the cluster's CA and proxy. So every HTTP/1.1 request is made here, from Node's own `ClientRequest`.
import { once } from 'node:events';
import { Agent, ClientRequest, type IncomingMessage, OutgoingMessage } from 'node:http';
import type { Socket } from 'node:net';

import { addressOf } from '../connection/address.js';
import { type HttpRequest, MAX_HEADER_BYTES } from '../contract.js';

type Outgoing = Pick<HttpRequest, 'method' | 'path' | 'headers'> & Partial<Pick<HttpRequest, 'body' | 'signal'>>;

export interface Http1Reply {
  message: IncomingMessage;
  /**
   * Whether the connection no longer speaks HTTP, after an upgrade or a CONNECT. Bytes after the reply are still
   * unread.
   */
  isHandedOver: boolean;
}

/** Sends requests to one peer, and only over the connections that `connect` gives. */
export class PinnedAgent extends Agent {
  readonly #peer: URL;
  readonly #sockets = new WeakSet<Socket>();

  constructor(peer: URL, connect: () => Promise<Socket>, { keepAlive = false } = {}) {
    super({ keepAlive });
    this.#peer = peer;
    // TLS is part of `connect`, so the plain agent serves for both schemes.
    Object.assign(this, { protocol: peer.protocol });
    this.createConnection = (_, done): undefined => {
      const accept = (socket: Socket): void => {
        this.#sockets.add(socket);
        done?.(null, socket);
      };
      connect().then(accept, done as (error: Error) => void);
    };
  }

  /**
   * Sends a request. Its headers, which hold the credentials, are set only after its socket has proved to be this
   * agent's.
   */
  async send({ method, path, headers, body, signal }: Outgoing): Promise<Http1Reply> {
    const address = { protocol: this.#peer.protocol, ...addressOf(this.#peer) };
    const options = { ...address, method, path, signal, agent: this, maxHeaderSize: MAX_HEADER_BYTES };
    const request = new (unwrappedClientRequest())(options);
    request.maxHeadersCount = 0;
    const reply = replyTo(request, method === 'CONNECT' || headers['upgrade'] !== undefined);
    reply.catch(() => {});
    const [socket] = (await once(request, 'socket')) as [Socket];
    try {
      if (!this.#sockets.has(socket)) {
        throw new Error('something in this process put another connection in place of the verified one');
      }
      for (const [name, value] of Object.entries(headers)) if (value !== undefined) request.setHeader(name, value);
      // With a text body, Node would write the headers in its encoding too, and so encode their bytes twice.
      request.end(body === undefined ? undefined : Buffer.from(body));
    } catch (error) {
      request.destroy();
      throw error;
    }
    return reply;
  }
}

/** Sends one request over a connection that is open already. */
export function sendOver(socket: Socket, peer: URL, request: Outgoing): Promise<Http1Reply> {
  return new PinnedAgent(peer, () => Promise.resolve(socket)).send(request);
}

function replyTo(request: ClientRequest, mayHandOver: boolean): Promise<Http1Reply> {
  return new Promise((resolve, reject) => {
    const handOver = (message: IncomingMessage, socket: Socket, head: Buffer): void => {
      if (head.length > 0) socket.unshift(head);
      resolve({ message, isHandedOver: true });
    };
    request.on('error', reject).once('response', (message) => resolve({ message, isHandedOver: false }));
    if (mayHandOver) request.once('connect', handOver).once('upgrade', handOver);
  });
}

/**
 * Finds Node's own `ClientRequest`. A package's replacement is a proxy or a subclass, so it has the original in its
 * prototype chain.
 */
function unwrappedClientRequest(): typeof ClientRequest {
  for (let own: object | null = ClientRequest.prototype; own !== null; own = Reflect.getPrototypeOf(own)) {
    if (Reflect.getPrototypeOf(own) === OutgoingMessage.prototype) return own.constructor as typeof ClientRequest;
  }
  return ClientRequest;
}
