import type { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';

import { AbortScope, abortable } from '../../core/async/abort.js';
import { sleep } from '../../core/async/sleep.js';
import { connectionLost } from '../failures.js';

const TICK_MS = 5000;
/** A quiet link is pinged this often, which keeps load balancers from closing it. */
const TICKS_PER_PING = 3;
/** A minute, as client-go allows. */
const TICKS_TO_DEATH = 12;

/** What a link needs of the request that opened it. */
export interface LinkOptions {
  /** It ends the link. */
  signal: AbortSignal;
  /** Gives the error to report for a connection's failure. */
  explain: (cause: unknown) => unknown;
}

/**
 * A connection that carries numbered channels of bytes both ways, as exec, attach and port-forward need. It delivers
 * nothing until `receive` is called.
 *
 * It writes nothing of its own while bytes arrive or wait to be read. A write to a server that has closed its end is
 * answered with a reset, and the server then drops what it had yet to send: kubernetes/kubernetes#60140.
 */
export abstract class Link {
  /** The subprotocol that the server chose. */
  abstract readonly protocol: string;
  /** Whether `end` reaches the far side. */
  abstract readonly canEnd: boolean;
  /** Resolves once the server has closed the link in good order. */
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
  /** How often bytes were sent, how many of those the server is known to have read, and how often bytes came. */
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

  /** Calls `done` when there is room for more, which on a link that has closed is never. */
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

  /** Calls back once the server has read all that was sent, and has then been silent for at least this long. */
  whenSilent(ms: number, callback: () => void): void {
    const { signal } = this.#life;
    const wait = async (): Promise<void> => {
      await abortable(new Promise<void>((resolve) => this.#ping(resolve)), signal);
      for (let received = -1; this.#isPaused || received !== this.#counts.received;) {
        received = this.#counts.received;
        await sleep(ms, signal);
        // After the process was blocked, a timer runs before what has arrived is read.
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
    // A server may answer only the latest of several.
    for (const [each, callback] of this.#pings) if (each <= id && this.#pings.delete(each)) callback();
  }

  /** Only the first call counts. */
  protected finish(failure?: unknown): void {
    this.#settle(failure);
    this.#socket.destroy();
  }

  #ping(callback?: () => void): void {
    const { sent } = this.#counts;
    // SPDY reserves even numbers for the server.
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
    // A ping waits behind input that the command has not read, so then silence proves nothing.
    if (this.#quietTicks >= TICKS_TO_DEATH && this.#counts.read === this.#counts.sent) {
      this.finish(connectionLost(`no answer to a ping in ${(TICKS_TO_DEATH * TICK_MS) / 1000} s`));
    } else if (this.#quietTicks > 0 && this.#quietTicks % TICKS_PER_PING === 0) this.#ping();
  }
}

/**
 * When a command exits before it has read its input, the next write fails. Node would then close the socket with the
 * command's output and status still unread. So such a write never completes, and reading finds the end by itself.
 */
function keepReadingAfterFailedWrites(socket: Duplex): void {
  const [write, writev] = [socket._write.bind(socket), socket._writev!.bind(socket)];
  socket._write = (chunk, encoding, done): void => write(chunk, encoding, (error) => error || done());
  socket._writev = (chunks, done): void => writev(chunks, (error) => error || done());
}
