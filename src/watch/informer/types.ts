import type { DeepReadonly, KubeObject } from '../../core/object.js';
import type { WatchOptions } from '../options.js';
import type { CacheFilter, Indexes, KeyOrObject } from './indexer.js';

/** A change to a cached object. For `DELETED`, `object` is its last known state. */
export type CachedEvent<Item> =
  | { type: 'ADDED'; object: Item; previous?: undefined }
  | { type: 'MODIFIED' | 'DELETED'; object: Item; previous: Item };

/** `stale` while it is out of touch with the server, and gives what it last knew. */
export type InformerState = 'current' | 'stale' | 'stopped';

/** A cache that follows the server. Its objects are shared, and so they are frozen. */
export interface Informer<Item = DeepReadonly<KubeObject>, IndexName extends string = string> {
  readonly state: InformerState;
  /** Why it is `stale`, unless it is only listing again. */
  readonly lastError: Error | undefined;
  /** How many objects it holds. */
  readonly size: number;

  /** One object. The namespace is by default the informer's, or else the client's. */
  get(named: KeyOrObject): Item | undefined;

  /** The objects, in no fixed order. */
  list(filter?: CacheFilter): Item[];

  /**
   * The objects for which one of the `indexes` gave this key.
   *
   * @example
   * pods.byIndex('node', 'node-1');
   */
  byIndex(index: IndexName, key: string): Item[];

  /**
   * Tells `handler` of what exists, as `ADDED`, before it returns, and then of each change, just after the cache has it.
   * A handler is not awaited, and what it throws goes to `onError`. It returns the function that ends the subscription.
   */
  subscribe(handler: (event: CachedEvent<Item>) => unknown): () => void;

  /** No handler is called after this, and it resolves when the watch is closed. The objects stay readable. */
  stop(): Promise<void>;
}

/** What `informer` takes. `Item` is what it holds. */
export interface InformerOptions<Item, IndexName extends string = string> extends WatchOptions {
  /** When it aborts, the informer stops. If it was still starting, that rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
  /**
   * Other keys to find objects by, with `byIndex`.
   *
   * @example
   * indexes: { node: (pod) => pod.spec.nodeName }
   */
  indexes?: (Indexes<Item> & Record<IndexName, unknown>) | undefined;
}
