import type { Client } from '../../client/client.js';
import { copyOf } from '../../client/copy-of.js';
import { isApiError, isErrorNamed } from '../../core/errors.js';
import type { KubeObject } from '../../core/object.js';
import { meetsAll, requirementsOf } from '../../core/selectors/selector.js';
import type { Caches } from '../cache/caches.js';
import type { KindCache } from '../cache/kind-cache.js';
import type { Cached } from '../cache/plan.js';
import { type ControllerDefinition, nameOfController, ownedKindsOf } from '../definition.js';
import { type EventFields, recordEvent } from '../objects/events.js';
import { addFinalizer, hasFinalizer, removeFinalizer } from '../objects/finalizers.js';
import type { ReconcileResult } from '../options.js';
import { childKeyOf, type KnownChild, type Parent } from './apply-child.js';
import { GivenChildren } from './children.js';
import type { ManagedContext, ManagedReconcile } from './context.js';
import { HiddenChildren } from './hidden-children.js';
import { OwnWrites } from './own-writes.js';
import { cachedChildrenOf, pruneChildren, type Pruning } from './prune-children.js';
import { resultOf } from './result.js';
import { type KeptGenerations, PendingStatus } from './status.js';

/** How soon a run follows one that left a child unpruned. The child's own event may not pass the `filter` of `owns`. */
const PRUNE_AGAIN_MS = 1000;

/** What a controller remembers of one object between its runs. Losing it costs requests, and never a wrong deletion. */
export class ObjectMemory {
  readonly writes: OwnWrites = new OwnWrites();
  readonly children: Map<string, KnownChild> = new Map();
  readonly spared: Map<string, string> = new Map();
  hasSoughtHiddenChildren = false;

  get isEmpty(): boolean {
    return this.writes.isEmpty && this.children.size === 0 && !this.hasSoughtHiddenChildren;
  }
}

/** One run for one object. */
export interface Attempt {
  object: Cached;
  memory: ObjectMemory;
  signal: AbortSignal;
  /** Takes the failure of an Event, and that of the status of a run which throws its own error. */
  onError: (thrown: unknown, of: 'event' | 'status') => void;
}

/** Makes one run: the finalizer, the user's function, the pruning of children, and the write of the status. */
export class Reconciler {
  readonly #spec: ControllerDefinition;
  readonly #kube: Client;
  readonly #caches: Caches;
  readonly #name: string;
  readonly #childManager: string;
  readonly #owned: KindCache[];
  readonly #hidden: HiddenChildren;
  readonly #kept: KeptGenerations = { inStatus: true, inConditions: true };
  /** Whether an object is within the controller's selector and namespaces. A shared cache may hold others. */
  readonly selects: (object: Cached) => boolean;

  constructor(spec: ControllerDefinition, kube: Client, caches: Caches, namespaces: readonly string[] | undefined) {
    const requirements = requirementsOf(spec.labelSelector ?? '');
    this.#spec = spec;
    this.#kube = kube;
    this.#caches = caches;
    this.#name = nameOfController(spec);
    this.#childManager = `${this.#name}/children`;
    this.#owned = ownedKindsOf(spec).map(({ kind }) => caches.of(kind));
    this.#hidden = new HiddenChildren(
      kube,
      this.#childManager,
      requirements.length > 0 || caches.of(spec.for).isFiltered,
    );
    this.selects = ({ metadata: { labels, namespace } }): boolean =>
      meetsAll(requirements, labels) && (namespace === undefined || (namespaces?.includes(namespace) ?? true));
  }

  /** An object that is being deleted is not reconciled by default, since that would recreate or re-adopt its children. */
  hasWorkFor(object: Cached): boolean {
    const { finalizer, includeDeleting = false } = this.#spec;
    if (!this.selects(object)) return false;
    if (object.metadata.deletionTimestamp === undefined) return true;
    return finalizer === undefined ? includeDeleting : hasFinalizer(object, finalizer.name);
  }

  async run(attempt: Attempt): Promise<ReconcileResult> {
    const { reconcile, finalizer } = this.#spec;
    if (finalizer === undefined) return this.#call(reconcile, attempt.object, attempt);

    const options = { name: finalizer.name, signal: attempt.signal };
    let { object } = attempt;
    if (object.metadata.deletionTimestamp === undefined && !hasFinalizer(object, finalizer.name)) {
      try {
        object = await addFinalizer(this.#kube, object as KubeObject, options);
      } catch (error) {
        if (isApiError(error, 'NotFound')) return {};
        throw error;
      }
    }
    if (object.metadata.deletionTimestamp === undefined) return this.#call(reconcile, object, attempt);
    if (!hasFinalizer(object, finalizer.name)) return {};
    const result = await this.#call(finalizer.cleanup, object, attempt);
    if (result.requeueAfterMs === undefined) await removeFinalizer(this.#kube, object, options);
    return result;
  }

  async #call(reconcile: ManagedReconcile<KubeObject>, owner: Cached, attempt: Attempt): Promise<ReconcileResult> {
    const kube = this.#kube;
    const { signal, memory } = attempt;
    const parent: Parent = { kube, signal, owner, fieldManager: this.#childManager, known: memory.children };
    const children = new GivenChildren(parent, this.#owned);
    const shown = cachedChildrenOf(owner, this.#owned);
    const cached = (): Cached | undefined => this.#caches.of(this.#spec.for).get(owner.metadata);
    const status = new PendingStatus(owner, cached);
    const writeStatus = (): Promise<void> => status.write(kube, memory.writes, this.#kept, this.#name);
    const isCached = cached() === attempt.object;
    const context: ManagedContext = {
      cache: this.#caches.seenFrom(owner.metadata.namespace, isCached ? undefined : attempt.object),
      signal,
      kube,
      recordEvent: (event) => this.#recordEvent(event, attempt),
      applyChildren: ((given, options) => children.apply(given, options)) as ManagedContext['applyChildren'],
      children: ((kind) => children.cached(kind)) as ManagedContext['children'],
      status: status.writer,
      isInstalled: (kind) => this.#caches.of(kind).resource !== undefined,
    };

    const { failureCondition } = this.#spec;
    if (failureCondition !== undefined) status.clearFailure(failureCondition);

    let result: ReconcileResult;
    try {
      result = resultOf(await reconcile(copyOf(owner), context));
      const wanted = await children.end();
      // A run whose signal has aborted may have returned early. A deleted owner's children are the garbage collector's.
      const mayPrune = !signal.aborted && owner.metadata.deletionTimestamp === undefined;
      if (wanted !== undefined && mayPrune && (await this.#prune(parent, { wanted, shown }, memory)))
        result = { requeueAfterMs: Math.min(result.requeueAfterMs ?? Infinity, PRUNE_AGAIN_MS) };
    } catch (thrown) {
      await children.end();
      // A run that a stop has cut short says nothing about its object.
      const isStopped = signal.aborted && !isErrorNamed(signal.reason, 'TimeoutError');
      if (failureCondition !== undefined && !isStopped) status.reportFailure(failureCondition, thrown);
      await writeStatus().catch((error: unknown) => attempt.onError(error, 'status'));
      throw thrown;
    }
    await writeStatus();
    return result;
  }

  /** Gives whether a child is left for a later run. */
  async #prune(parent: Parent, run: Pick<Pruning, 'wanted' | 'shown'>, memory: ObjectMemory): Promise<boolean> {
    if (!memory.hasSoughtHiddenChildren) {
      for (const ref of await this.#hidden.of(parent.owner, this.#owned)) {
        if (!memory.children.has(childKeyOf(ref))) memory.children.set(childKeyOf(ref), { ref });
      }
      memory.hasSoughtHiddenChildren = true;
    }
    return pruneChildren(parent, { ...run, owned: this.#owned, spared: memory.spared });
  }

  async #recordEvent(event: EventFields, { object, onError }: Attempt): Promise<void> {
    try {
      await recordEvent(this.#kube, object, { ...event, component: this.#name });
    } catch (thrown) {
      onError(thrown, 'event');
    }
  }
}
