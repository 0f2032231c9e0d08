import type { Client } from '../../client/client.js';
import { KeelsonError } from '../../core/errors.js';
import { checkKind, isKind, type Kind } from '../../core/kind.js';
import { keyIn, type KeyOrObject } from '../../watch/informer/indexer.js';
import type { ControllerDefinition } from '../definition.js';
import type { ControllerCache, RunControllersOptions } from '../options.js';
import { KindCache } from './kind-cache.js';
import { laterOf } from './later-of.js';
import { type Cached, idOf, planCaches } from './plan.js';

type AnyKind = Kind<unknown, unknown>;

/** The manager's shared caches, one for each kind that its controllers use. */
export class Caches {
  readonly #options: RunControllersOptions;
  readonly #kinds = new Map<string, KindCache>();

  constructor(specs: readonly ControllerDefinition[], options: RunControllersOptions) {
    for (const [id, plan] of planCaches(specs, options)) this.#kinds.set(id, new KindCache(plan));
    this.#options = options;
  }

  /** Resolves when every informer has synced. The informers stop when the signal aborts. */
  async start(kube: Client, signal: AbortSignal, onError: ((error: Error) => unknown) | undefined): Promise<void> {
    const { dropManagedFields, syncTimeoutMs } = this.#options;
    const terms = { kube, signal, dropManagedFields, syncTimeoutMs, onError };
    await Promise.all(Array.from(this.#kinds.values(), (cache) => cache.start(terms)));
  }

  async stop(): Promise<void> {
    await Promise.all(Array.from(this.#kinds.values(), (cache) => cache.stop()));
  }

  of(kind: AnyKind): KindCache {
    const cache = this.#kinds.get(idOf(checkKind(kind)));
    if (cache !== undefined) return cache;
    throw new KeelsonError(`${idOf(kind)} is not cached; name it in owns, watches or caches, or read it with kube.get`);
  }

  whyNotCurrent(): string | undefined {
    const behind = [...this.#kinds].filter(([, cache]) => !cache.isCurrent).map(([id]) => id);
    return behind.length === 0 ? undefined : `not current: ${behind.join(', ')}`;
  }

  /**
   * The caches as user code sees them, where `namespace` is that of the object at hand. `newer` is an object that was
   * read from the server because its cache lags, and is given in place of the cached one until the cache overtakes it.
   */
  seenFrom(namespace: string | undefined, newer?: Cached): ControllerCache {
    const latest = (object: Cached | undefined): Cached | undefined =>
      newer !== undefined && object?.metadata.uid === newer.metadata.uid && isKind(object, newer)
        ? laterOf(newer, object)
        : object;
    return {
      get: (kind: AnyKind, named: KeyOrObject) => {
        const key = { namespace, ...keyIn(named) };
        const cache = this.#readable(kind, key.namespace);
        if (key.namespace === undefined && cache.resource?.namespaced && (cache.plan.namespaces?.length ?? 0) > 1) {
          throw new KeelsonError(`${idOf(kind)} is cached in several namespaces; say which one ${key.name} is in`);
        }
        return latest(cache.get(key));
      },
      list: (kind, filter) => this.#readable(kind, filter?.namespace).list(filter).map(latest),
      byIndex: (kind, index, key) => this.#readable(kind, undefined).byIndex(index, key).map(latest),
    } as ControllerCache;
  }

  /** Gives the cache for a read. A read that it cannot answer throws, so that it is not mistaken for "not found". */
  #readable(kind: AnyKind, wanted: string | undefined): KindCache {
    const cache = this.of(kind);
    const { metadataOnly, namespaces } = cache.plan;
    if (metadataOnly === true) throw new KeelsonError(`only the metadata of ${idOf(kind)} is cached; use kube.get`);
    if (wanted !== undefined && !cache.covers(wanted)) {
      throw new KeelsonError(`${idOf(kind)} is cached only in ${namespaces!.join(', ')}, and not in ${wanted}`);
    }
    return cache;
  }
}
