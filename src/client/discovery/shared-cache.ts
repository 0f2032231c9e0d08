import { abortable } from '../../core/async/abort.js';
import type { CallOptions } from '../options.js';
import type { Requester } from '../requests/requester.js';

/** Who waits for a shared request: it ends for them when their client closes, or by their own signal or deadline. */
export interface Caller {
  requester: Requester;
  options: CallOptions;
}

interface CacheEntry<Value> {
  value: Promise<Value>;
  /** Set until the request settles. */
  loading: { controller: AbortController; callers: number } | undefined;
}

/**
 * Remembers the results of requests. Callers that ask at once share one request, which is aborted only when all of
 * them have given up, each by its own deadline. Once one has, later callers ask anew, since the request may be
 * stuck. A failure is not kept.
 */
export class SharedCache<Value> {
  readonly #entries = new Map<string, CacheEntry<Value>>();
  readonly #load: (key: string, options: CallOptions) => Promise<Value>;

  constructor(load: (key: string, options: CallOptions) => Promise<Value>) {
    this.#load = load;
  }

  /** A remembered value that `suffices` turns down is loaded once more, and that result stands. */
  async get(key: string, caller: Caller, suffices: (value: Value) => boolean = () => true): Promise<Value> {
    caller.options.signal?.throwIfAborted();
    caller.requester.closed.throwIfAborted();
    const known = this.#entries.get(key);
    if (known !== undefined) {
      const value = await this.#await(key, known, caller);
      if (suffices(value)) return value;
      this.#drop(key, known);
    }
    return this.#await(key, this.#entries.get(key) ?? this.#start(key), caller);
  }

  forget(key: string): void {
    this.#entries.delete(key);
  }

  #start(key: string): CacheEntry<Value> {
    const controller = new AbortController();
    const value = this.#load(key, { signal: controller.signal, timeoutMs: Infinity });
    const entry: CacheEntry<Value> = { value, loading: { controller, callers: 0 } };
    this.#entries.set(key, entry);
    value.then(
      () => (entry.loading = undefined),
      () => this.#drop(key, entry),
    );
    return entry;
  }

  async #await(key: string, entry: CacheEntry<Value>, { requester, options }: Caller): Promise<Value> {
    const { loading } = entry;
    if (loading === undefined) return entry.value;
    loading.callers++;
    const scope = requester.scopeOf(options, `the request about ${key}`);
    try {
      return await abortable(entry.value, scope.signal);
    } finally {
      scope.release();
      if (entry.loading !== undefined) this.#drop(key, entry);
      if (--loading.callers === 0) loading.controller.abort(scope.signal.reason);
    }
  }

  #drop(key: string, entry: CacheEntry<Value>): void {
    if (this.#entries.get(key) === entry) this.#entries.delete(key);
  }
}
