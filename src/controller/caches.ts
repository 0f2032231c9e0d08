import type { ApiResource, Client } from '../client/client.js';
import { KeelsonError } from '../core/errors.js';
import { checkKind, type Kind } from '../core/kind.js';
import type { DeepReadonly, KubeObject } from '../core/object.js';
import { keyIn, type KeyOrObject } from '../watch/informer/indexer.js';
import { RunningInformer } from '../watch/informer/running-informer.js';
import type { Informer } from '../watch/informer/types.js';
import type { ControllerCache, CacheOptions, ControllerSpec, RunControllersOptions } from './options.js';

type AnyKind = Kind<unknown, unknown>;

export type Cached = DeepReadonly<KubeObject>;

interface Started {
  informer: Informer;
  resource: ApiResource;
}

/** The manager's shared informers, one for each kind that its controllers use. */
export class Caches {
  readonly #plan: Map<string, CacheOptions<KubeObject>>;
  readonly #options: RunControllersOptions;
  readonly #started = new Map<string, Started>();

  constructor(specs: readonly ControllerSpec[], options: RunControllersOptions) {
    this.#plan = plan(specs, options.caches ?? []);
    this.#options = options;
  }

  /** Resolves when every informer has synced. The informers stop when the signal aborts. */
  async start(kube: Client, signal: AbortSignal, onError: ((error: Error) => unknown) | undefined): Promise<void> {
    const { dropManagedFields, syncTimeoutMs } = this.#options;
    const common = { dropManagedFields, syncTimeoutMs, signal, onError };
    const starts = Array.from(this.#plan, async ([id, { kind, namespace = this.#options.namespace, ...options }]) => {
      const scope = namespace === undefined ? { allNamespaces: true } : { namespace };
      // Only the names are passed on: given a whole object as the kind, an informer would watch that object alone.
      const names = { apiVersion: kind.apiVersion, kind: kind.kind };
      const started = await RunningInformer.start<Cached>(kube, names, { ...options, ...scope, ...common });
      this.#started.set(id, { informer: started, resource: await kube.resolve(kind, { signal }) });
    });
    await Promise.all(starts);
  }

  async stop(): Promise<void> {
    await Promise.all(Array.from(this.#started.values(), (each) => each.informer.stop()));
  }

  of(kind: AnyKind): Started {
    const started = this.#started.get(idOf(checkKind(kind)));
    if (started !== undefined) return started;
    throw new KeelsonError(`${idOf(kind)} is not cached; name it in owns, watches or caches, or read it with kube.get`);
  }

  whyNotCurrent(): string | undefined {
    const behind = [...this.#plan.keys()].filter((id) => this.#started.get(id)?.informer.state !== 'current');
    return behind.length === 0 ? undefined : `not current: ${behind.join(', ')}`;
  }

  /** The caches as user code sees them, where `namespace` is that of the object at hand. */
  seenFrom(namespace: string | undefined): ControllerCache {
    return {
      get: (kind: AnyKind, named: KeyOrObject) => {
        const key = { namespace, ...keyIn(named) };
        return this.#readable(kind, key.namespace).get(key);
      },
      list: (kind, filter) => this.#readable(kind, filter?.namespace).list(filter),
      byIndex: (kind, index, key) => this.#readable(kind, undefined).byIndex(index, key),
    } as ControllerCache;
  }

  /**
   * Gives the informer for a read. A read that the cache cannot answer throws, so that it is not mistaken for "not
   * found".
   */
  #readable(kind: AnyKind, wanted: string | undefined): Informer {
    const { informer, resource } = this.of(kind);
    const { metadataOnly, namespace = this.#options.namespace } = this.#plan.get(idOf(kind))!;
    if (metadataOnly === true) throw new KeelsonError(`only the metadata of ${idOf(kind)} is cached; use kube.get`);
    if (resource.namespaced && namespace !== undefined && (wanted ?? namespace) !== namespace) {
      throw new KeelsonError(`${idOf(kind)} is cached only in ${namespace}, and not in ${wanted}`);
    }
    return informer;
  }
}

export function idOf({ apiVersion, kind }: AnyKind): string {
  return `${kind} (${apiVersion})`;
}

/**
 * Decides what each informer watches. A controller's selector is sent to the server only if nothing else uses that
 * kind.
 */
function plan(
  specs: readonly ControllerSpec[],
  caches: readonly CacheOptions<KubeObject>[],
): Map<string, CacheOptions<KubeObject>> {
  const planned = new Map<string, CacheOptions<KubeObject>>();
  for (const spec of specs) {
    const others = [...(spec.owns ?? []), ...(spec.watches ?? []).map(({ kind }) => kind)] as Kind[];
    const { labelSelector } = spec;
    planned.set(idOf(spec.for), planned.has(idOf(spec.for)) ? { kind: spec.for } : { kind: spec.for, labelSelector });
    for (const kind of others) planned.set(idOf(kind), { kind });
  }
  for (const [index, cache] of caches.entries()) {
    const id = idOf(cache.kind);
    if (caches.findIndex(({ kind }) => idOf(kind) === id) < index) throw new KeelsonError(`"caches" has ${id} twice`);
    if (cache.metadataOnly === true && specs.some((spec) => idOf(spec.for) === id)) {
      throw new KeelsonError(`${id} is reconciled, so it cannot be metadataOnly`);
    }
    planned.set(id, { ...cache, labelSelector: cache.labelSelector ?? planned.get(id)?.labelSelector });
  }
  return planned;
}
