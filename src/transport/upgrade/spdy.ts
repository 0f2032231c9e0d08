// As much of SPDY/3.1 as Kubernetes uses, which has no flow control.
// https://www.chromium.org/spdy/spdy-protocol/spdy-protocol-draft3-1/
import type { Socket } from 'node:net';

import type { SpdyStream } from '../contract.js';
import { connectionLost, UpgradeMismatch } from '../failures.js';
import type { Handshake } from './handshake.js';
import { Link, type LinkOptions } from './link.js';
import { controlFrame, dataHead, FIN, type Frame, FrameReader, FrameType, synStream, uint32 } from './spdy-frames.js';

const PROTOCOL_HEADER = 'x-stream-protocol-version';

/** Asks for SPDY, and opens these streams once it is granted. */
export function spdyHandshake(protocol: string, streams: readonly SpdyStream[]): Handshake {
  return {
    headers: { upgrade: 'SPDY/3.1', [PROTOCOL_HEADER]: protocol },
    accept(granted, socket, options) {
      if (granted[PROTOCOL_HEADER] !== protocol) throw new UpgradeMismatch(`it does not speak ${protocol}`);
      return new SpdyLink(socket, protocol, streams, options);
    },
  };
}

interface Stream extends SpdyStream {
  id: number;
  /**
   * The writes that wait for the stream's SYN_REPLY, since the server drops data sent before that. Unset afterwards.
   */
  held: (() => void)[] | undefined;
  isFinished: boolean;
}

/** A link with one SPDY stream for each channel. It closes once the server has ended every stream that it writes to. */
class SpdyLink extends Link {
  readonly #socket: Socket;
  readonly #streams: Stream[];
  readonly protocol: string;
  readonly canEnd = true;

  constructor(socket: Socket, protocol: string, streams: readonly SpdyStream[], options: LinkOptions) {
    super(socket, options);
    this.#socket = socket;
    this.protocol = protocol;
    this.#streams = streams.map((stream, index) => ({ ...stream, id: 2 * index + 1, held: [], isFinished: false }));
    for (const { id, headers } of this.#streams) socket.write(synStream(id, headers));
    const reader = new FrameReader();
    socket.pause().on('data', (chunk: Buffer) => {
      for (const frame of reader.completedBy(chunk)) this.#onFrame(frame);
    });
    socket.once('close', () => this.finish(socket.errored ?? connectionLost('it was cut off')));
  }

  end(channel: number): void {
    this.#whenOpen(channel, (id) => this.#socket.write(dataHead(id, 0, FIN)));
  }

  protected write(channel: number, bytes: Uint8Array, done: (error?: Error | null) => void): void {
    this.#whenOpen(channel, (id) => this.#socket.write(Buffer.concat([dataHead(id, bytes.length, 0), bytes]), done));
  }

  protected writePing(id: number): void {
    this.#socket.write(controlFrame(FrameType.ping, uint32(id)));
  }

  protected setFlowing(isFlowing: boolean): void {
    this.#socket[isFlowing ? 'resume' : 'pause']();
  }

  #whenOpen(channel: number, write: (id: number) => void): void {
    const { id, held } = this.#streams.find((stream) => stream.channel === channel)!;
    if (held === undefined) write(id);
    else held.push(() => write(id));
  }

  #onFrame({ type, id, flags, payload }: Frame): void {
    if (type === FrameType.ping) return id % 2 === 1 ? this.onPong(id) : this.writePing(id);
    const stream = this.#streams.find((each) => each.id === id);
    if (stream === undefined) return;
    if (type === FrameType.data) this.onBytes(stream.channel, payload);
    if (type === FrameType.synReply) {
      for (const write of stream.held ?? []) write();
      stream.held = undefined;
    }
    if (type === FrameType.reset || (type === FrameType.data && (flags & FIN) !== 0)) stream.isFinished = true;
    if (this.#streams.every(({ isFinished, isInput }) => isFinished || isInput === true)) this.finish();
  }
}
