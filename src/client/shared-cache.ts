import { abortable } from '../core/abort.js';
import type { CallOptions } from './options.js';

interface Entry<Value> {
  value: Promise<Value>;
  /** Set until the request settles. */
  loading: { controller: AbortController; callers: number } | undefined;
}

/**
 * Remembers the results of requests. Callers that ask at once share one request, which is aborted only when all of
 * them have given up. A failure is not kept.
 */
export class SharedCache<Value> {
  readonly #entries = new Map<string, Entry<Value>>();
  readonly #load: (key: string, options: CallOptions) => Promise<Value>;

  constructor(load: (key: string, options: CallOptions) => Promise<Value>) {
    this.#load = load;
  }

  /** A remembered value that `suffices` turns down is loaded once more, and that result stands. */
  async get(key: string, options: CallOptions, suffices: (value: Value) => boolean = () => true): Promise<Value> {
    options.signal?.throwIfAborted();
    const known = this.#entries.get(key);
    if (known !== undefined) {
      const value = await this.#await(key, known, options.signal);
      if (suffices(value)) return value;
      this.#drop(key, known);
    }
    return this.#await(key, this.#entries.get(key) ?? this.#start(key, options), options.signal);
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }

  #start(key: string, { timeoutMs }: CallOptions): Entry<Value> {
    const controller = new AbortController();
    const value = this.#load(key, { signal: controller.signal, timeoutMs });
    const entry: Entry<Value> = { value, loading: { controller, callers: 0 } };
    this.#entries.set(key, entry);
    value.then(
      () => (entry.loading = undefined),
      () => this.#drop(key, entry),
    );
    return entry;
  }

  async #await(key: string, entry: Entry<Value>, signal: AbortSignal | undefined): Promise<Value> {
    const { loading } = entry;
    if (loading === undefined) return entry.value;
    loading.callers++;
    try {
      return await abortable(entry.value, signal);
    } finally {
      if (--loading.callers === 0 && entry.loading !== undefined) {
        this.#drop(key, entry);
        loading.controller.abort();
      }
    }
  }

  #drop(key: string, entry: Entry<Value>): void {
    if (this.#entries.get(key) === entry) this.#entries.delete(key);
  }
}
