// keelson makes the opening handshake of RFC 6455 itself, and uses `ws` only to read and write frames. The client of
// `ws` calls `http.request`, which another package may have replaced with one that sends the credentials over an
// unverified connection.
import { createHash, randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';

// @ts-expect-error `@types/ws` leaves out these two exports.
import { Receiver as untypedReceiver, Sender as untypedSender } from 'ws';

import { connectionLost, UpgradeMismatch } from '../failures.js';
import type { Handshake } from './handshake.js';
import { Link, type LinkOptions } from './link.js';

/** The GUID from which `Sec-WebSocket-Accept` is computed (RFC 6455, 1.3). */
const KEY_SUFFIX = '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
const NORMAL_CLOSE = 1000;
const CLOSE_WITH_NO_CODE = 1005;
const END_OF_CHANNEL = 255;
/** The default limits of the `ws` client. */
const LIMITS = { maxPayload: 100 * 1024 * 1024, maxFragments: 16 * 1024, maxBufferedChunks: 256 * 1024 };

interface Sender {
  send(data: Buffer, options: { binary: true; fin: true; mask: true }, done: (error?: Error) => void): void;
  ping(data: string, mask: true): void;
  pong(data: Buffer, mask: true, done: () => void): void;
  close(code: number, reason: undefined, mask: true): void;
}

const Receiver = untypedReceiver as new (options: typeof LIMITS) => Writable;
const Sender = untypedSender as new (
  socket: Socket,
  extensions: object,
  generateMask?: (mask: Buffer) => void,
) => Sender;

/** Asks for a WebSocket with one subprotocol and no extension. */
export function webSocketHandshake(protocol: string): Handshake {
  const key = randomBytes(16).toString('base64');
  const proof = createHash('sha1').update(key).update(KEY_SUFFIX).digest('base64');
  return {
    headers: {
      upgrade: 'websocket',
      'sec-websocket-version': '13',
      'sec-websocket-key': key,
      'sec-websocket-protocol': protocol,
    },
    accept(granted, socket, options) {
      const isWebSocket = /^websocket$/i.test(String(granted['upgrade'])) && granted['sec-websocket-accept'] === proof;
      if (!isWebSocket || granted['sec-websocket-extensions'] !== undefined) {
        throw new UpgradeMismatch('it did not grant the WebSocket that was asked for');
      }
      if (granted['sec-websocket-protocol'] !== protocol) throw new UpgradeMismatch(`it does not speak ${protocol}`);
      return new WebSocketLink(socket, protocol, options);
    },
  };
}

/** A link over a WebSocket, in Kubernetes' `channel.k8s.io` framing: the first byte of each message is its channel. */
class WebSocketLink extends Link {
  readonly #socket: Socket;
  readonly #sender: Sender;
  readonly protocol: string;
  readonly canEnd: boolean;
  #isPongUnsent = false;

  constructor(socket: Socket, protocol: string, options: LinkOptions) {
    super(socket, options);
    this.#socket = socket;
    // Masking keeps proxies from misreading a payload (RFC 6455, 10.3). Under TLS they cannot see the payload, so the
    // mask is all zeros, for which `ws` skips the work.
    this.#sender = new Sender(socket, {}, 'encrypted' in socket ? (mask): void => void mask.fill(0) : undefined);
    this.protocol = protocol;
    this.canEnd = protocol === 'v5.channel.k8s.io';
    const receiver = new Receiver(LIMITS);
    receiver.on('message', (message: Buffer) => this.onBytes(message[0]!, message.subarray(1)));
    receiver.on('ping', (id: Buffer) => this.#pong(id));
    receiver.on('pong', (id: Buffer) => this.onPong(Number(id.toString())));
    receiver.on('error', (error) => this.finish(error));
    receiver.once('conclude', (code: number) => {
      this.#sender.close(NORMAL_CLOSE, undefined, true);
      this.finish(code === NORMAL_CLOSE || code === CLOSE_WITH_NO_CODE ? undefined : connectionLost('it was cut off'));
    });
    socket.pause().on('data', (chunk: Buffer) => receiver.write(chunk));
    socket.once('close', () => {
      // After a TCP reset, the socket still buffers the data that arrived while the link was paused.
      const unread = socket.removeAllListeners('data').read() as Buffer | null;
      if (unread !== null) receiver.write(unread);
      this.finish(socket.errored ?? connectionLost('it was cut off'));
    });
  }

  end(channel: number): void {
    this.send(END_OF_CHANNEL, Uint8Array.of(channel));
  }

  protected write(channel: number, bytes: Uint8Array, done: (error?: Error) => void): void {
    this.#sender.send(Buffer.concat([Uint8Array.of(channel), bytes]), { binary: true, fin: true, mask: true }, done);
  }

  protected writePing(id: number): void {
    this.#sender.ping(String(id), true);
  }

  protected setFlowing(isFlowing: boolean): void {
    this.#socket[isFlowing ? 'resume' : 'pause']();
  }

  /**
   * Answers a ping, unless a pong is still unsent. A server that pings and never reads could otherwise fill the memory.
   */
  #pong(id: Buffer): void {
    if (this.#isPongUnsent) return;
    this.#isPongUnsent = true;
    this.#sender.pong(id, true, () => (this.#isPongUnsent = false));
  }
}
