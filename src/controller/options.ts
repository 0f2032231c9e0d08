import type { Client, ObjectRef } from '../client/client.js';
import type { Kind } from '../core/kind.js';
import type { DeepReadonly, KubeObject } from '../core/object.js';
import type { Selector } from '../core/selectors/selector.js';
import type { EndpointOptions } from '../endpoints/endpoints.js';
import type { CacheFilter, Indexes, ObjectKey, KeyOrObject } from '../watch/informer/indexer.js';
import type { CachedEvent } from '../watch/informer/types.js';
import type { WebhookServerOptions } from '../webhooks/options.js';
import type { LeaseOptions } from './lease/lease-terms.js';
import type { EventFields } from './objects/events.js';

type AnyKind = Kind<unknown, unknown>;

/**
 * Reads the kinds that are named in `for`, `owns`, `watches`, `references` or `caches`; any other is an error. The
 * objects are frozen, and may lag a little behind the server.
 */
export interface ControllerCache {
  /** The namespace is by default that of the object at hand. */
  get<Read = KubeObject>(kind: Kind<Read, unknown>, named: KeyOrObject): DeepReadonly<Read> | undefined;
  /** By default of every namespace that is watched. */
  list<Read = KubeObject>(kind: Kind<Read, unknown>, filter?: CacheFilter): DeepReadonly<Read>[];
  /** The objects for which one of the `indexes` in `caches` gave this key. */
  byIndex<Read = KubeObject>(kind: Kind<Read, unknown>, index: string, key: string): DeepReadonly<Read>[];
}

/** The part of a reconcile's context that a test can build by hand. A running controller gives a `ManagedContext`. */
export interface ReconcileContext {
  cache: ControllerCache;
  /** Aborts when the reconcile must end: its time is up, the Lease is lost, or a stop's grace period is over. */
  signal: AbortSignal;
  /** The controller's client, which refuses all calls once the Lease is lost or a stop's grace period is over. */
  kube: Client;
  /** Records an Event about the object, in the controller's name. A failure goes to `onError`, and does not reject. */
  recordEvent: (event: EventFields) => Promise<void>;
}

/** What a reconcile may give. */
export interface ReconcileResult {
  /** Runs it again after this long, unless a change does so first. */
  requeueAfterMs?: number | undefined;
}

/** Gets its own copy of the object's latest state. If it throws, it is run again after a pause. */
export type Reconcile<Read> = (
  object: Read,
  context: ReconcileContext,
) => ReconcileResult | void | Promise<ReconcileResult | void>;

/** Another kind whose changes concern a controller's objects. */
export interface Watched<Read> {
  kind: Kind<Read, unknown>;
  /** Gives the objects to reconcile, by default in this one's namespace. A change calls it with the old state too. */
  map: (
    object: NoInfer<DeepReadonly<Read>>,
    context: { cache: ControllerCache },
  ) => KeyOrObject | readonly KeyOrObject[] | undefined | void;
}

/** How one kind is cached, for every controller that uses it. */
export interface CacheOptions<Read> {
  kind: Kind<Read, unknown>;
  /** In place of the controller's. */
  namespace?: string | undefined;
  /** Objects that the selectors leave out are neither readable nor a cause to reconcile. */
  labelSelector?: Selector | undefined;
  fieldSelector?: string | undefined;
  /** Holds only metadata, which is then all that `map` is given. `cache` refuses to read such a kind. */
  metadataOnly?: boolean | undefined;
  indexes?: Indexes<NoInfer<DeepReadonly<Read>>> | undefined;
}

/** A reconcile loop whose functions need only a `ReconcileContext`. `ControllerDefinition` has every option. */
export interface ControllerSpec<Read = KubeObject, Others extends readonly unknown[] = readonly KubeObject[]> {
  /** The kind to reconcile. */
  for: Kind<Read, unknown>;
  /** Makes the cluster match one object. It is not called once the object's deletion has begun; see `finalizer`. */
  reconcile: Reconcile<NoInfer<Read>>;
  /** Kinds whose changes reconcile the owner that their `ownerReferences` name. */
  owns?: readonly AnyKind[] | undefined;
  watches?: { [Index in keyof Others]: Watched<Others[Index]> } | undefined;
  /** Reconciles only the objects that match, so that replicas can split the work. */
  labelSelector?: Selector | undefined;
  /** Says whether a change to an object of the controller's own kind is a cause to reconcile; see `generationChanged`. */
  filter?: ((event: CachedEvent<NoInfer<DeepReadonly<Read>>>) => boolean) | undefined;
  /**
   * Adds this finalizer before an object's first reconcile. When the object is deleted, `cleanup` runs in place of
   * `reconcile`, and the finalizer goes once it has ended with no error and no `requeueAfterMs`. It may run twice.
   */
  finalizer?: { name: string; cleanup: Reconcile<NoInfer<Read>> } | undefined;
  /** Calls `reconcile` for objects that are being deleted too, for finalizers that you manage yourself. */
  includeDeleting?: boolean | undefined;
  /** Its name in metrics, Events and errors. By default the kind's, in lower case. */
  name?: string | undefined;
  /** How many objects may be reconciled at once. By default 10. */
  concurrency?: number | undefined;
  /** After this long a reconcile's signal aborts, and another object gets its place. By default 120,000. */
  reconcileTimeoutMs?: number | undefined;
  /** The pause after an object's first failure, which doubles up to `maxMs`. By default 50 and 300,000. */
  backoff?: { firstMs?: number | undefined; maxMs?: number | undefined } | undefined;
}

/** Where an error came from. It has no field if that was a watch or the election. */
export interface ErrorSource {
  controller?: string;
  /** The path of the webhook that was answering. */
  webhook?: string;
  /** The object whose reconcile or change was being handled. */
  object?: { apiVersion: string; kind: string; metadata: ObjectKey };
}

/** What `onReady` is given. */
export interface Running {
  cache: ControllerCache;
  /** Has an object reconciled, for causes outside the cluster. With one controller, its name and namespace will do. */
  enqueue: (named: ObjectKey | ObjectRef<unknown, unknown>) => void;
}

/** What the controllers of one process share. */
export interface RunControllersOptions<Cached extends readonly unknown[] = readonly KubeObject[]> {
  /** When it aborts, no new reconcile starts, and the call resolves when the running ones have ended. */
  signal?: AbortSignal | undefined;
  /** How long those may go on before their own signals abort. By default 10,000. */
  gracePeriodMs?: number | undefined;
  /** By default every namespace. */
  namespace?: string | undefined;
  /** Several namespaces, in place of `namespace`. No rights are needed outside them. */
  namespaces?: readonly string[] | undefined;
  /** Selectors and indexes for cached kinds, and further kinds that are to be readable from `cache`. */
  caches?: { [Index in keyof Cached]: CacheOptions<Cached[Index]> } | undefined;
  /** Leaves `metadata.managedFields` out of the caches. */
  dropManagedFields?: boolean | undefined;
  /** How long the caches may take to fill. By default 120,000. */
  syncTimeoutMs?: number | undefined;
  /** Reconciles only while holding this Lease. Losing it stops the work, and rejects with a `LeaseLostError`. */
  leaderElection?: LeaseOptions | undefined;
  /** Serves `/healthz`, `/readyz` and `/metrics`. */
  endpoints?: EndpointOptions | undefined;
  /** Serves webhooks, on a standby too, from before the caches fill until the last reconcile has ended. */
  webhooks?: WebhookServerOptions | undefined;
  /** Called when the caches are full, any Lease is held, and reconciling begins. */
  onReady?: ((running: Running) => unknown) | undefined;
  /** Told of each failure after the start. By default all but broken connections become process warnings. */
  onError?: ((error: Error, source: ErrorSource) => unknown) | undefined;
}

/** A `ControllerSpec` with the options of its run, which `runController` accepts. */
export interface ControllerOptions<
  Read = KubeObject,
  Others extends readonly unknown[] = readonly KubeObject[],
  Cached extends readonly unknown[] = readonly KubeObject[],
>
  extends ControllerSpec<Read, Others>, RunControllersOptions<Cached> {}
