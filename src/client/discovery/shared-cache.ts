import { abortable } from '../../core/async/abort.js';
import type { CallOptions } from '../options.js';
import type { Requester } from '../requests/requester.js';

/** A caller that waits for a shared request. Its wait ends when its client closes, or by its own signal or timeout. */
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
 * Caches the results of requests. As with Go's `singleflight`, concurrent callers share one request, which is aborted
 * only when all of them have given up. After any caller gives up, later callers start a new request, since the old one
 * may be stuck. Failures are not cached.
 */
export class SharedCache<Value> {
  readonly #entries = new Map<string, CacheEntry<Value>>();
  readonly #load: (key: string, options: CallOptions) => Promise<Value>;

  constructor(load: (key: string, options: CallOptions) => Promise<Value>) {
    this.#load = load;
  }

  /**
   * Returns the cached value, or loads it. If `suffices` rejects a cached value, it is loaded once more, and that
   * result is returned unchecked.
   */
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
