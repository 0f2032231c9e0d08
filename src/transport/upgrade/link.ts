import type { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';

import { AbortScope, abortable } from '../../core/async/abort.js';
import { sleep } from '../../core/async/sleep.js';
import { connectionLost } from '../failures.js';

const TICK_MS = 5000;
/** An idle link is pinged this often, which keeps load balancers from closing it. */
const TICKS_PER_PING = 3;
/** A link that stays silent for a minute is dead. client-go allows as long. */
const TICKS_TO_DEATH = 12;

/** What a link needs of the request that opened it. */
export interface LinkOptions {
  /** Aborting it closes the link. */
  signal: AbortSignal;
  /** Turns a failure of the connection into the error with which `closed` rejects. */
  explain: (cause: unknown) => unknown;
}

/**
 * An upgraded connection, WebSocket or SPDY, that carries numbered channels of bytes both ways for exec, attach and
 * port-forward. client-go's counterpart is `httpstream.Connection`. No data is delivered until `receive` is called.
 *
 * A link sends no ping while bytes are arriving or waiting to be read. A server that has closed its end answers any
 * write with a TCP reset, and then drops the output that it had yet to send: kubernetes/kubernetes#60140.
 */
export abstract class Link {
  /** The subprotocol that the server chose. */
  abstract readonly protocol: string;
  /** Whether the protocol can signal the end of a channel, such as stdin. WebSocket subprotocols before v5 cannot. */
  abstract readonly canEnd: boolean;
  /** Resolves when the server closes the link normally, and rejects if the link fails or is aborted. */
  readonly closed: Promise<void>;
  readonly #socket: Duplex;
  readonly #life: AbortScope;
  readonly #pings = new Map<number, () => void>();
  #onData: ((channel: number, bytes: Buffer) => void) | undefined;
  #settle!: (failure: unknown) => void;
  #isPaused = true;
  #hasHeard = false;
  #quietTicks = 0;
  #lastPing = -1;
  /** The number of sends, how many of those a pong has shown the server to have read, and the number of receipts. */
  readonly #counts = { sent: 0, read: 0, received: 0 };

  protected constructor(socket: Duplex, { signal, explain }: LinkOptions) {
    this.#socket = socket;
    this.#life = new AbortScope(signal);
    const heartbeat = setInterval(() => this.#tick(), TICK_MS).unref();
    this.closed = new Promise((resolve, reject) => {
      this.#settle = (failure): void => {
        if (failure === undefined && !signal.aborted) resolve();
        else reject(explain(failure));
        clearInterval(heartbeat);
        this.#life.abort();
        this.#life.release();
      };
    });
    this.closed.catch(() => {});
    keepReadingAfterFailedWrites(socket);
    socket.once('end', () => socket.destroy());
  }

  receive(onData: (channel: number, bytes: Buffer) => void): void {
    this.#onData = onData;
    this.resume();
  }

  /**
   * Sends bytes on a channel, and calls `done` when there is room for more. If the link has closed, `done` is never
   * called.
   */
  send(channel: number, bytes: Uint8Array, done?: () => void): void {
    this.#counts.sent++;
    this.write(channel, bytes, (error) => error || done?.());
  }

  /** Says that nothing more will be sent on a channel. */
  abstract end(channel: number): void;

  pause(): void {
    this.#isPaused = true;
    this.setFlowing(false);
  }

  resume(): void {
    if (!this.#isPaused) return;
    this.#isPaused = false;
    this.#counts.received++;
    this.setFlowing(true);
  }

  /** Calls back once the server has read everything that was sent, and has then sent nothing for `ms`. */
  whenSilent(ms: number, callback: () => void): void {
    const { signal } = this.#life;
    const wait = async (): Promise<void> => {
      await abortable(new Promise<void>((resolve) => this.#ping(resolve)), signal);
      for (let received = -1; this.#isPaused || received !== this.#counts.received;) {
        received = this.#counts.received;
        await sleep(ms, signal);
        // If the event loop was blocked, the timer fires before waiting data is read. One more turn lets that data in.
        await nextTurn(undefined, { signal });
      }
    };
    wait().then(callback, () => {});
  }

  protected abstract write(channel: number, bytes: Uint8Array, done: (error?: Error | null) => void): void;
  protected abstract writePing(id: number): void;
  protected abstract setFlowing(isFlowing: boolean): void;

  protected onBytes(channel: number, bytes: Buffer): void {
    this.#hasHeard = true;
    this.#counts.received++;
    if (bytes.length > 0 && !this.#life.signal.aborted) this.#onData?.(channel, bytes);
  }

  protected onPong(id: number): void {
    this.#hasHeard = true;
    // A server may answer only the latest of several pings, so a pong settles all earlier ones too.
    for (const [each, callback] of this.#pings) if (each <= id && this.#pings.delete(each)) callback();
  }

  /** Settles `closed` and destroys the socket. Later calls have no effect. */
  protected finish(failure?: unknown): void {
    this.#settle(failure);
    this.#socket.destroy();
  }

  #ping(callback?: () => void): void {
    const { sent } = this.#counts;
    // Ping ids are odd, since SPDY reserves the even ones for the server.
    this.#lastPing += 2;
    this.#pings.set(this.#lastPing, () => {
      this.#counts.read = sent;
      callback?.();
    });
    this.writePing(this.#lastPing);
  }

  #tick(): void {
    this.#quietTicks = this.#hasHeard || this.#isPaused ? 0 : this.#quietTicks + 1;
    this.#hasHeard = false;
    // A ping queues behind stdin that the command has not read, so silence counts only once all input has been read.
    if (this.#quietTicks >= TICKS_TO_DEATH && this.#counts.read === this.#counts.sent) {
      this.finish(connectionLost(`no answer to a ping in ${(TICKS_TO_DEATH * TICK_MS) / 1000} s`));
    } else if (this.#quietTicks > 0 && this.#quietTicks % TICKS_PER_PING === 0) this.#ping();
  }
}

/**
 * When a command exits before it has read its input, the next write fails, and Node would destroy the socket with the
 * command's output and status still unread. This hides write errors from Node: the failed write never completes, and
 * the socket ends when reading reaches its end.
 */
function keepReadingAfterFailedWrites(socket: Duplex): void {
  const [write, writev] = [socket._write.bind(socket), socket._writev!.bind(socket)];
  socket._write = (chunk, encoding, done): void => write(chunk, encoding, (error) => error || done());
  socket._writev = (chunks, done): void => writev(chunks, (error) => error || done());
}
