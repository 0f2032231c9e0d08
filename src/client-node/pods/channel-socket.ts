import { EventEmitter } from 'node:events';

import { report } from '../../watch/report-error.js';

type Listener = (event: object) => void;

/**
 * Imitates the parts of a `ws` WebSocket that programs use, over a link that may be SPDY. The first byte of each
 * message is its channel.
 */
export class ChannelSocket extends EventEmitter {
  readonly CONNECTING = 0;
  readonly OPEN = 1;
  readonly CLOSING = 2;
  readonly CLOSED = 3;
  protocol = 'v5.channel.k8s.io';
  readonly bufferedAmount = 0;
  readyState: number = this.OPEN;
  onmessage: Listener | null = null;
  onerror: Listener | null = null;
  onclose: Listener | null = null;
  readonly #take: (channel: number, bytes: Buffer) => void;
  readonly #leave: () => void;

  constructor(take: (channel: number, bytes: Buffer) => void, leave: () => void) {
    super();
    this.#take = take;
    this.#leave = leave;
  }

  send(data: string | Uint8Array, ...rest: unknown[]): void {
    const message = Buffer.from(data);
    if (this.readyState === this.OPEN) this.#take(message[0]!, message.subarray(1));
    this.#callBack(rest);
  }

  /** Emits `pong` without sending anything. The link sends its own pings, and closes if they get no answer. */
  ping(...rest: unknown[]): void {
    if (this.readyState === this.OPEN) setImmediate(() => this.emit('pong', Buffer.alloc(0)));
    this.#callBack(rest);
  }

  close(): void {
    if (this.readyState !== this.OPEN) return;
    this.readyState = this.CLOSING;
    this.#leave();
  }

  terminate(): void {
    this.close();
  }

  addEventListener(type: string, listener: Listener): void {
    this.on(`on${type}`, listener);
  }

  removeEventListener(type: string, listener: Listener): void {
    this.off(`on${type}`, listener);
  }

  deliver(channel: number, bytes: Buffer): void {
    if (!this.#isHeard('message')) return;
    const data = Buffer.concat([Buffer.of(channel), bytes]);
    this.#dispatch('message', [data, true], { data });
  }

  /**
   * Emits `close`, and before it `error` for a failure. With no listener, a failure becomes a process warning, unless
   * `wasTold` says that a callback has had it.
   */
  finish(failure: Error | undefined, wasTold: boolean): void {
    this.readyState = this.CLOSED;
    if (failure && this.#isHeard('error'))
      this.#dispatch('error', [failure], { error: failure, message: failure.message });
    else if (failure && !wasTold) report('a connection to a Pod', failure, undefined);
    const code = failure ? 1006 : 1000;
    this.#dispatch('close', [code, Buffer.alloc(0)], { code, reason: '', wasClean: !failure });
  }

  #isHeard(type: 'message' | 'error'): boolean {
    return this.listenerCount(type) + this.listenerCount(`on${type}`) > 0 || this[`on${type}`] !== null;
  }

  #dispatch(type: 'message' | 'error' | 'close', args: unknown[], fields: object): void {
    const event = { type, target: this, ...fields };
    if (this.listenerCount(type) > 0) this.emit(type, ...args);
    this.emit(`on${type}`, event);
    this[`on${type}`]?.(event);
  }

  #callBack(args: unknown[]): void {
    const callback = args.at(-1);
    const error = this.readyState === this.OPEN ? undefined : new Error('the connection is closed');
    if (typeof callback === 'function') process.nextTick(callback, error);
  }
}
