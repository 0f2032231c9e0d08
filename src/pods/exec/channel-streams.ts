// The channels of a link, as Node streams.
import { Readable, Writable } from 'node:stream';

import type { Link } from '../../transport/upgrade/link.js';

/** Well below the 32 MiB that a server takes in one message. */
const MAX_MESSAGE_BYTES = 256 * 1024;
const BUFFERED_BYTES = 256 * 1024;

/** Sends what is written to it, and then calls `onEnd`. */
export function inputOf(link: Link, channel: number, onEnd: () => void): Writable {
  const send = (bytes: Buffer, done: () => void): void => {
    if (bytes.length === 0) return done();
    link.send(channel, bytes.subarray(0, MAX_MESSAGE_BYTES), () => send(bytes.subarray(MAX_MESSAGE_BYTES), done));
  };
  return new Writable({
    highWaterMark: BUFFERED_BYTES,
    write: (bytes: Buffer, _, done) => send(bytes, done),
    writev: (writes, done) => send(Buffer.concat(writes.map(({ chunk }) => chunk as Buffer)), done),
    final: (done) => (onEnd(), done()),
  });
}

/** What a command writes. Unlike a plain stream, it gives what it holds before it fails. */
export class Output extends Readable {
  readonly #onRoom: () => void;
  #failure: { error: unknown } | undefined;
  isFull = false;

  constructor(onRoom: () => void) {
    super({ highWaterMark: BUFFERED_BYTES });
    this.#onRoom = onRoom;
    // The session's exit code reports the failure too, so a stream that nobody listens to must not end the process.
    this.on('error', () => {});
  }

  add(bytes: Buffer): void {
    this.isFull = !this.push(bytes);
  }

  fail(error: unknown): void {
    this.#failure = { error };
    if (this.readableLength === 0) this.destroy(error as Error);
    // A reader that waits for more than there is must hear of it.
    else this.emit('readable');
  }

  override read(size?: number): unknown {
    const chunk: unknown = super.read(size);
    const isSpent = this.readableLength === 0 || (chunk === null && size !== 0);
    if (this.#failure !== undefined && isSpent) this.destroy(this.#failure.error as Error);
    return chunk;
  }

  override _read(): void {
    this.isFull = false;
    this.#onRoom();
  }
}
