import type { Client } from '../client/client.js';
import { copyOf } from '../client/copy-of.js';
import { refusePromise } from '../core/async/guarded-call.js';
import { isApiError, KeelsonError } from '../core/errors.js';
import { type Kind, qualifiedName, splitApiVersion } from '../core/kind.js';
import { meetsAll, requirementsOf } from '../core/selectors/selector.js';
import { Histogram } from '../endpoints/prometheus.js';
import { keyIn, type ObjectKey, type KeyOrObject } from '../watch/informer/indexer.js';
import type { CachedEvent } from '../watch/informer/types.js';
import { report } from '../watch/report-error.js';
import type { Cached, Caches } from './caches.js';
import { isTerminalError } from './errors.js';
import { recordEvent } from './objects/events.js';
import { addFinalizer, hasFinalizer, removeFinalizer } from './objects/finalizers.js';
import type { ControllerSpec, ReconcileContext, ReconcileResult, RunControllersOptions } from './options.js';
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

/** One reconcile loop: it turns changes into keys for its queue, and keys into calls of the user's functions. */
export class Controller {
  readonly #spec: ControllerSpec;
  readonly #manager: ManagerContext;
  readonly #isSelected: (object: Cached) => boolean;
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

  constructor(spec: ControllerSpec, manager: ManagerContext) {
    const requirements = requirementsOf(spec.labelSelector ?? '');
    this.#spec = spec;
    this.#manager = manager;
    this.#isSelected = ({ metadata }): boolean => meetsAll(requirements, metadata.labels);
    this.name = spec.name ?? spec.for.kind.toLowerCase();
    this.kind = { apiVersion: spec.for.apiVersion, kind: spec.for.kind };
    this.concurrency = spec.concurrency ?? 10;
    this.queue = new WorkQueue({
      concurrency: this.concurrency,
      timeoutMs: spec.reconcileTimeoutMs ?? 120_000,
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
    const { owns = [], watches = [] } = this.#spec;
    this.#subscribe(this.kind, (event) => this.#onOwnChange(event));
    const mappings = [...owns.map((kind) => ({ kind, map: (child: Cached) => this.#ownersOf(child) })), ...watches];
    for (const { kind, map } of mappings) {
      this.#subscribe(kind, ({ object, previous }) => {
        for (const state of previous === undefined || previous === object ? [object] : [object, previous]) {
          const { namespace } = state.metadata;
          const mapped = refusePromise(map(state, { cache: this.#manager.caches.seenFrom(namespace) }), 'map');
          for (const named of [mapped ?? []].flat()) this.enqueue(named, namespace);
        }
      });
    }
  }

  /** Queues an object. One that is not in the cache is ignored, since its creation will queue it. */
  enqueue(named: KeyOrObject, usualNamespace: string | undefined): void {
    const { name, namespace = usualNamespace } = keyIn(named);
    const { informer, resource } = this.#manager.caches.of(this.kind);
    const { kind = resource.kind } = named as Partial<Kind>;
    if (kind !== resource.kind) throw new KeelsonError(`expected a ${resource.kind} to reconcile, but got a ${kind}`);
    if (resource.namespaced && namespace === undefined) throw new KeelsonError(`the ${kind} ${name} needs a namespace`);
    const object = informer.get({ name, namespace });
    if (object !== undefined && this.#isSelected(object)) this.queue.add(keyIn(object));
  }

  report(thrown: unknown, metadata: ObjectKey, { apiVersion, kind }: Kind<unknown, unknown> = this.kind): void {
    const { onError } = this.#manager;
    const source = { controller: this.name, object: { apiVersion, kind, metadata } };
    const place = metadata.namespace === undefined ? '' : ` in ${metadata.namespace}`;
    const about = `the controller ${this.name}, on ${qualifiedName(source.object)}${place}`;
    report(about, thrown, onError && ((error): unknown => onError(error, source)));
  }

  #subscribe(kind: Kind<unknown, unknown>, handle: (event: CachedEvent<Cached>) => void): void {
    this.#manager.caches.of(kind).informer.subscribe((event) => {
      try {
        handle(event);
      } catch (thrown) {
        this.report(thrown, keyIn(event.object), kind);
      }
    });
  }

  #onOwnChange(event: CachedEvent<Cached>): void {
    const { object, previous } = event;
    if (event.type === 'DELETED' || !this.#isSelected(object)) return this.queue.forget(keyIn(object));
    // An object that starts to match the selector counts as ADDED, as it would in a watch with that selector.
    const seen: CachedEvent<Cached> = previous && !this.#isSelected(previous) ? { type: 'ADDED', object } : event;
    if (this.#concernsFinalizer(seen) || (this.#spec.filter?.(seen) ?? true)) this.queue.add(keyIn(object));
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

  /** The object's owners of this controller's kind, in any version of the group. */
  #ownersOf({ metadata: { ownerReferences = [] } }: Cached): KeyOrObject[] {
    const { group } = splitApiVersion(this.kind.apiVersion);
    return ownerReferences.filter(
      ({ apiVersion, kind }) => kind === this.kind.kind && splitApiVersion(apiVersion).group === group,
    );
  }

  /**
   * An object that is being deleted is not reconciled by default, since that would recreate or re-adopt its children.
   */
  #hasWorkFor(object: Cached): boolean {
    const { finalizer, includeDeleting = false } = this.#spec;
    if (!this.#isSelected(object)) return false;
    if (object.metadata.deletionTimestamp === undefined) return true;
    return finalizer === undefined ? includeDeleting : hasFinalizer(object, finalizer.name);
  }

  async #run(key: ObjectKey, signal: AbortSignal): Promise<Verdict> {
    const { informer } = this.#manager.caches.of(this.kind);
    const cached = informer.get(key);
    if (cached === undefined || !this.#hasWorkFor(cached) || signal.aborted) return { next: 'rest' };
    const startedAt = performance.now();
    try {
      const afterMs = requeueAfterMsIn(await this.#reconcile(cached, signal));
      this.tally.results[afterMs === undefined ? 'success' : 'requeue_after']++;
      if (afterMs !== undefined) return { next: 'requeue', afterMs };
      // A reconcile whose signal has aborted may have returned before its work was done, so it is retried.
      return { next: signal.aborted ? 'retry' : 'rest' };
    } catch (thrown) {
      // A request that fails because its object was deleted meanwhile is no fault.
      if (isApiError(thrown, 'NotFound') && informer.get(key) === undefined) return { next: 'rest' };
      this.tally.results.error++;
      if (!isAbortOf(signal, thrown)) this.report(thrown, key);
      if (!isTerminalError(thrown)) return { next: 'retry' };
      this.tally.terminal++;
      return { next: 'rest' };
    } finally {
      this.tally.seconds.observe((performance.now() - startedAt) / 1000);
    }
  }

  async #reconcile(cached: Cached, signal: AbortSignal): Promise<ReconcileResult | void> {
    const { kube } = this.#manager;
    const { reconcile, finalizer } = this.#spec;
    const context = this.#contextOf(cached, signal);
    let object = copyOf(cached);
    if (finalizer === undefined) return reconcile(object, context);

    if (object.metadata.deletionTimestamp === undefined && !hasFinalizer(object, finalizer.name)) {
      try {
        object = await addFinalizer(kube, object, { name: finalizer.name, signal });
      } catch (error) {
        if (isApiError(error, 'NotFound')) return undefined;
        throw error;
      }
    }
    if (object.metadata.deletionTimestamp === undefined) return reconcile(object, context);
    if (!hasFinalizer(object, finalizer.name)) return undefined;
    const result = await finalizer.cleanup(object, context);
    if (requeueAfterMsIn(result) === undefined) await removeFinalizer(kube, cached, { name: finalizer.name, signal });
    return result;
  }

  #contextOf(cached: Cached, signal: AbortSignal): ReconcileContext {
    const { kube, caches } = this.#manager;
    return {
      cache: caches.seenFrom(cached.metadata.namespace),
      signal,
      kube,
      recordEvent: async (event) => {
        try {
          await recordEvent(kube, cached, { ...event, component: this.name });
        } catch (thrown) {
          if (!isAbortOf(kube.closed, thrown)) this.report(thrown, keyIn(cached));
        }
      },
    };
  }
}

/** Node's own functions wrap a signal's reason in an `AbortError`. */
function isAbortOf(signal: AbortSignal, thrown: unknown): boolean {
  return signal.aborted && (thrown === signal.reason || (thrown as Error | undefined)?.cause === signal.reason);
}

/**
 * Reads a reconcile's result. Any other value is ignored, since `reconcile: (site) => kube.patch(…)` returns an object.
 * A misspelt `requeueAfterMs` is an error.
 */
function requeueAfterMsIn(result: ReconcileResult | void): number | undefined {
  if (typeof result !== 'object' || result === null) return undefined;
  const misspelt = Object.keys(result).find((key) => key !== 'requeueAfterMs' && /^requeue/i.test(key));
  const { requeueAfterMs: ms } = result;
  if (misspelt === undefined && (ms === undefined || (typeof ms === 'number' && ms >= 0))) return ms;
  throw new KeelsonError('to be run again, a reconcile must give { requeueAfterMs }, with a number that is 0 or more');
}
