// The numbered channels of an upgraded connection (a `Link`), as Node streams.
import { Readable, Writable } from 'node:stream';

import type { Link } from '../../transport/upgrade/link.js';

/** Input is split into messages of this size, well below the 32 MiB that a server accepts in one. */
const MAX_MESSAGE_BYTES = 256 * 1024;
const BUFFERED_BYTES = 256 * 1024;

/** A stream that sends its data on one channel, and calls `onEnd` once it has been ended and all is sent. */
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

/**
 * A command's stdout or stderr. A plain Readable drops its buffer when it fails; this one delivers the buffer first.
 */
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
    // This wakes a reader that has asked for more bytes than the buffer holds, so that it gets the failure.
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
