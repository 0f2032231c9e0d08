import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';

import { type ClientOptions, WebSocket } from 'ws';

import { brokenLink, type HttpRequest, type HttpResponse, UpgradeMismatch } from './contract.js';
import { Link, type LinkTerms } from './link.js';

/** A normal close, and one with no code. */
const ORDERLY_CLOSES = new Set([1000, 1005]);
const END_OF_CHANNEL = 255;

/** Asks for a WebSocket on a connection that is open already. */
export function upgradeToWebSocket(socket: Socket, request: HttpRequest, terms: LinkTerms): Promise<HttpResponse> {
  const options: ClientOptions = {
    headers: request.headers as Record<string, string>,
    createConnection: () => socket,
    perMessageDeflate: false,
    // A mask keeps proxies from misreading a payload (RFC 6455, 10.3). Under TLS they see none, and zeros cost no time.
    ...('encrypted' in socket && { generateMask: (mask) => void mask.fill(0) }),
  };
  return new Promise((resolve, reject) => {
    const webSocket = new WebSocket(`ws://server${request.path}`, request.upgrade!.protocol, options);
    let reply: IncomingMessage | undefined;
    webSocket.on('error', (error) => reject(reply === undefined ? error : new UpgradeMismatch(error.message)));
    webSocket.once('unexpected-response', (_, body) =>
      resolve({ status: body.statusCode!, headers: body.headers, body }),
    );
    webSocket.once('upgrade', (body) => (reply = body));
    webSocket.once('open', () => {
      resolve({
        status: 101,
        headers: reply!.headers,
        body: reply!,
        link: new WebSocketLink(webSocket, socket, terms),
      });
    });
  });
}

/** Each message begins with the number of its channel. */
class WebSocketLink extends Link {
  readonly #webSocket: WebSocket;
  readonly protocol: string;
  readonly canEnd: boolean;

  constructor(webSocket: WebSocket, socket: Socket, terms: LinkTerms) {
    super(socket, terms);
    this.#webSocket = webSocket;
    this.protocol = webSocket.protocol;
    this.canEnd = this.protocol === 'v5.channel.k8s.io';
    webSocket.pause();
    webSocket.on('message', (message: Buffer) => this.onBytes(message[0]!, message.subarray(1)));
    webSocket.on('pong', (id) => this.onPong(Number(id.toString())));
    webSocket.on('error', (error) => this.finish(error));
    webSocket.on('close', (code) => {
      this.finish(ORDERLY_CLOSES.has(code) ? undefined : (socket.errored ?? brokenLink('it was cut off')));
    });
  }

  end(channel: number): void {
    this.send(END_OF_CHANNEL, Uint8Array.of(channel));
  }

  protected write(channel: number, bytes: Uint8Array, done: (error?: Error) => void): void {
    this.#webSocket.send(Buffer.concat([Uint8Array.of(channel), bytes]), done);
  }

  protected writePing(id: number): void {
    this.#webSocket.ping(String(id));
  }

  protected setFlowing(isFlowing: boolean): void {
    this.#webSocket[isFlowing ? 'resume' : 'pause']();
  }
}
