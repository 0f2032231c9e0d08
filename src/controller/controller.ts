import type { Client } from '../client/client.js';
import { sleep } from '../core/async/sleep.js';
import { isApiError, KeelsonError } from '../core/errors.js';
import { freezeJson } from '../core/json/data.js';
import { type Kind, qualifiedName } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { Histogram } from '../endpoints/prometheus.js';
import { keyIn, type ObjectKey, type KeyOrObject } from '../watch/informer/indexer.js';
import type { CachedEvent } from '../watch/informer/types.js';
import { keyOf } from '../watch/reflector/store.js';
import { report } from '../watch/report-error.js';
import type { Caches } from './cache/caches.js';
import type { KindCache } from './cache/kind-cache.js';
import type { Cached } from './cache/plan.js';
import { type ControllerDefinition, DEFAULT_RECONCILE_TIMEOUT_MS, nameOfController } from './definition.js';
import { isTerminalError } from './errors.js';
import { hasFinalizer } from './objects/finalizers.js';
import type { RunControllersOptions } from './options.js';
import { ObjectMemory, Reconciler } from './reconcile/reconciler.js';
import { checkReferences, sourcesOf } from './sources.js';
import { type Verdict, WorkQueue } from './work-queue.js';

/** What a manager shares among its controllers. */
export interface ManagerContext {
  /** This client counts as closed once all reconciles must end. */
  kube: Client;
  caches: Caches;
  onError: RunControllersOptions['onError'];
}

/** The buckets of controller-runtime's reconcile_time_seconds. */
// oxfmt-ignore
const RECONCILE_BOUNDS = [
  0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5, 1.75, 2,
  2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60,
];

/** A run waits about a second in all for the cache to show the last write of status. Then it reads the object itself. */
const CACHE_WAITS_MS = [2, 4, 8, 16, 32, 64, 128, 256, 512];

/** One reconcile loop: it turns changes into keys for its queue, and keys into calls of the user's functions. */
export class Controller {
  readonly #spec: ControllerDefinition;
  readonly #manager: ManagerContext;
  readonly #cache: KindCache;
  readonly #reconciler: Reconciler;
  /** By uid, for as long as the object exists and is selected. */
  readonly #memories = new Map<string, ObjectMemory>();
  /** `undefined` stands for every namespace. */
  readonly namespaces: readonly string[] | undefined;
  readonly name: string;
  readonly kind: Kind;
  readonly concurrency: number;
  readonly queue: WorkQueue;
  readonly tally = {
    results: { success: 0, error: 0, requeue_after: 0 },
    terminal: 0,
    timeouts: 0,
    seconds: new Histogram(RECONCILE_BOUNDS),
  };

  constructor(spec: ControllerDefinition, manager: ManagerContext, namespaces: readonly string[] | undefined) {
    this.#spec = spec;
    this.#manager = manager;
    this.#cache = manager.caches.of(spec.for);
    this.#reconciler = new Reconciler(spec, manager.kube, manager.caches, namespaces);
    this.namespaces = namespaces;
    this.name = nameOfController(spec);
    this.kind = this.#cache.kind;
    this.concurrency = spec.concurrency ?? 10;
    this.queue = new WorkQueue({
      concurrency: this.concurrency,
      timeoutMs: spec.reconcileTimeoutMs ?? DEFAULT_RECONCILE_TIMEOUT_MS,
      backoff: { firstMs: spec.backoff?.firstMs ?? 50, maxMs: spec.backoff?.maxMs ?? 300_000 },
      signal: manager.kube.closed,
      run: (key, signal) => this.#run(key, signal),
      onTimeout: (key, error) => {
        this.tally.timeouts++;
        this.report(error, key);
      },
    });
  }

  /** Starts once the caches have synced, and queues every existing object. */
  start(): void {
    const { caches } = this.#manager;
    this.#subscribe(this.#cache, (event) => this.#onOwnChange(event));
    for (const { cache, concernedBy } of sourcesOf(this.#spec, caches)) {
      this.#subscribe(cache, (event) => {
        const { metadata } = event.object;
        for (const named of concernedBy(event)) {
          const enqueue = (): void => this.enqueue(named, metadata.namespace);
          const isItself = cache === this.#cache && keyOf({ ...keyIn(metadata), ...keyIn(named) }) === keyOf(metadata);
          if (isItself) this.#unlessOwnWrite(event, enqueue);
          else enqueue();
        }
      });
      cache.onInstallationChange(() => {
        for (const object of this.#cache.list()) this.enqueue(object, undefined);
      });
    }
  }

  /** Queues an object. One that is not in the cache is ignored, since its creation will queue it. */
  enqueue(named: KeyOrObject, usualNamespace: string | undefined): void {
    const { name, namespace = usualNamespace } = keyIn(named);
    const resource = this.#cache.resource!;
    const { kind = resource.kind } = named as Partial<Kind>;
    if (kind !== resource.kind) throw new KeelsonError(`expected a ${resource.kind} to reconcile, but got a ${kind}`);
    if (resource.namespaced && namespace === undefined) throw new KeelsonError(`the ${kind} ${name} needs a namespace`);
    const object = this.#cache.get({ name, namespace });
    if (object !== undefined && this.#reconciler.selects(object)) this.queue.add(keyIn(object));
  }

  report(thrown: unknown, metadata: ObjectKey, { apiVersion, kind }: Kind<unknown, unknown> = this.kind): void {
    const { onError } = this.#manager;
    const source = { controller: this.name, object: { apiVersion, kind, metadata } };
    const place = metadata.namespace === undefined ? '' : ` in ${metadata.namespace}`;
    const about = `the controller ${this.name}, on ${qualifiedName(source.object)}${place}`;
    report(about, thrown, onError && ((error): unknown => onError(error, source)));
  }

  #subscribe(cache: KindCache, handle: (event: CachedEvent<Cached>) => void): void {
    cache.subscribe((event) => this.#guarded(event.object, () => handle(event)));
  }

  #guarded(object: Cached, work: () => void): void {
    try {
      work();
    } catch (thrown) {
      this.report(thrown, keyIn(object), object);
    }
  }

  #unlessOwnWrite(event: CachedEvent<Cached>, handle: () => void): void {
    const memory = this.#memories.get(event.object.metadata.uid);
    if (memory === undefined) handle();
    else memory.writes.unlessOwn(event, () => this.#guarded(event.object, handle));
  }

  #onOwnChange(event: CachedEvent<Cached>): void {
    const { object, previous } = event;
    const { selects } = this.#reconciler;
    if (event.type === 'DELETED' || !selects(object)) {
      this.#memories.delete(object.metadata.uid);
      return this.queue.forget(keyIn(object));
    }
    // An object that starts to match the selector counts as ADDED, as it would in a watch with that selector.
    const seen: CachedEvent<Cached> = previous && !selects(previous) ? { type: 'ADDED', object } : event;
    this.#unlessOwnWrite(seen, () => {
      if (this.#concernsFinalizer(seen) || (this.#spec.filter?.(seen) ?? true)) this.queue.add(keyIn(object));
      checkReferences(this.#spec, this.#manager.caches, object);
    });
  }

  /**
   * Whether the object's deletion has begun, or its finalizer was removed. Such a change bypasses the user's filter, so
   * that cleanup always runs.
   */
  #concernsFinalizer({ object, previous }: CachedEvent<Cached>): boolean {
    const name = this.#spec.finalizer?.name;
    if (name === undefined) return false;
    if (!hasFinalizer(object, name)) return previous !== undefined && hasFinalizer(previous, name);
    return object.metadata.deletionTimestamp !== undefined && previous?.metadata.deletionTimestamp === undefined;
  }

  async #run(key: ObjectKey, signal: AbortSignal): Promise<Verdict> {
    const cached = this.#cache.get(key);
    if (cached === undefined || !this.#reconciler.hasWorkFor(cached) || signal.aborted) return { next: 'rest' };
    const { uid } = cached.metadata;
    const memory = this.#memories.get(uid) ?? new ObjectMemory();
    this.#memories.set(uid, memory);
    let isStatusUnwritten = false;
    const onError = (thrown: unknown, of: 'event' | 'status'): void => {
      isStatusUnwritten ||= of === 'status';
      if (!isAbortOf(this.#manager.kube.closed, thrown)) this.report(thrown, key);
    };
    const startedAt = performance.now();
    try {
      const object = memory.writes.areIn(cached) ? cached : await this.#awaitOwnWrite(cached, memory, signal);
      if (object?.metadata.uid !== uid || !this.#reconciler.hasWorkFor(object)) return { next: 'rest' };
      const { requeueAfterMs: afterMs } = await this.#reconciler.run({ object, memory, signal, onError });
      this.tally.results[afterMs === undefined ? 'success' : 'requeue_after']++;
      if (afterMs !== undefined) return { next: 'requeue', afterMs };
      // A reconcile whose signal has aborted may have returned before its work was done, so it is retried.
      return { next: signal.aborted ? 'retry' : 'rest' };
    } catch (thrown) {
      // A request that fails because its object was deleted meanwhile is no fault.
      if (isApiError(thrown, 'NotFound') && this.#cache.get(key) === undefined) return { next: 'rest' };
      this.tally.results.error++;
      if (!isAbortOf(signal, thrown)) this.report(thrown, key);
      // The status may be the only place that tells of a terminal error, so its write is worth another run.
      if (!isTerminalError(thrown) || isStatusUnwritten) return { next: 'retry' };
      this.tally.terminal++;
      return { next: 'rest' };
    } finally {
      if (memory.isEmpty) this.#memories.delete(uid);
      this.tally.seconds.observe((performance.now() - startedAt) / 1000);
    }
  }

  /** Gives a state of the object that holds the controller's last write, or `undefined` if the object is gone. */
  async #awaitOwnWrite(stale: Cached, { writes }: ObjectMemory, signal: AbortSignal): Promise<Cached | undefined> {
    for (const ms of CACHE_WAITS_MS) {
      if (!this.#cache.isCurrent) break;
      await sleep(ms, signal);
      const cached = this.#cache.get(stale.metadata);
      if (cached === undefined || writes.areIn(cached)) return cached;
    }
    const live = await this.#manager.kube.find(stale as KubeObject, { signal });
    if (live?.metadata.resourceVersion === this.#cache.get(stale.metadata)?.metadata.resourceVersion)
      writes.markCached();
    return freezeJson(live);
  }
}

/** Node's own functions wrap a signal's reason in an `AbortError`. */
function isAbortOf(signal: AbortSignal, thrown: unknown): boolean {
  return signal.aborted && (thrown === signal.reason || (thrown as Error | undefined)?.cause === signal.reason);
}
