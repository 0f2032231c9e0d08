import type { Client } from '../../client/client.js';
import { namespaceOf, type Target } from '../../client/requests/paths.js';
import { markNotWhole } from '../../client/verbs/partial-objects.js';
import { callGuarded, refusePromise } from '../../core/async/guarded-call.js';
import { KeelsonError, messageOf } from '../../core/errors.js';
import { freezeJson, freezePlainParts } from '../../core/json/data.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import { type Update, Reflector } from '../reflector/reflector.js';
import type { Change } from '../reflector/store.js';
import { report } from '../report-error.js';
import { type CacheFilter, keyIn, type KeyOrObject, Indexer } from './indexer.js';
import type { CachedEvent, Informer, InformerOptions, InformerState } from './types.js';

type Options<Item> = InformerOptions<Item> & { transform?: ((object: KubeObject) => Item) | undefined };

interface Subscription<Item> {
  handler: (event: CachedEvent<Item>) => unknown;
  isEnded: boolean;
}

/** Feeds the indexer, and then the subscribers, from a reflector. `Informer` documents the methods. */
export class RunningInformer<Item> implements Informer<Item> {
  readonly #reflector: Reflector<Item>;
  readonly #indexer: Indexer<Item>;
  readonly #report: (thrown: unknown) => void;
  /** The array is replaced rather than changed, so that a handler may subscribe or unsubscribe during an event. */
  #subscriptions: readonly Subscription<Item>[] = [];
  /** The default namespace of a lookup. It is empty for a cluster-scoped kind, whose lookups ignore any namespace. */
  #namespace = '';
  #ended: Promise<void> | undefined;

  static async start<Item>(kube: Client, target: Target, options: Options<Item>): Promise<Informer<Item>> {
    const started = new RunningInformer(kube, target, options);
    const updates = started.#reflector.updates();
    try {
      started.#apply((await updates.next()).value);
      const { namespaced } = await kube.resolve(target, { signal: started.#reflector.signal });
      if (namespaced) started.#namespace = namespaceOf(target, options, kube.namespace);
    } catch (error) {
      await updates.return(undefined as never);
      throw error;
    }
    started.#ended = started.#follow(updates);
    return started;
  }

  private constructor(kube: Client, target: Target, { transform, indexes = {}, ...options }: Options<Item>) {
    if (transform !== undefined && typeof transform !== 'function') {
      throw new KeelsonError('transform must be a function');
    }
    this.#report = (thrown): void => report(`the informer of ${target.kind}`, thrown, options.onError);
    this.#indexer = new Indexer(indexes, this.#report);
    this.#reflector = Reflector.of(kube, target, { ...options, withoutWatch: 'retry' }, (object) =>
      transform === undefined ? freezeJson(object as Item) : this.#transformed(object, transform),
    );
  }

  get state(): InformerState {
    if (this.#reflector.signal.aborted) return 'stopped';
    return this.#reflector.isCurrent ? 'current' : 'stale';
  }

  get lastError(): Error | undefined {
    return this.#reflector.lastFailure;
  }

  get size(): number {
    return this.#indexer.size;
  }

  get(named: KeyOrObject): Item | undefined {
    const { name, namespace = this.#namespace } = keyIn(named);
    return this.#indexer.get(this.#namespace && namespace, name);
  }

  list(filter: CacheFilter = {}): Item[] {
    checkOptions('a list of cached objects', filter, ['namespace', 'labelSelector']);
    return this.#indexer.list({ ...filter, namespace: this.#namespace && filter.namespace });
  }

  byIndex(index: string, key: string): Item[] {
    return this.#indexer.byIndex(index, key);
  }

  subscribe(handler: Subscription<Item>['handler']): () => void {
    if (typeof handler !== 'function') throw new KeelsonError('subscribe needs a function');
    const subscription = { handler, isEnded: false };
    this.#subscriptions = [...this.#subscriptions, subscription];
    for (const object of this.list()) this.#tell(subscription, { type: 'ADDED', object });
    return () => {
      subscription.isEnded = true;
      this.#subscriptions = this.#subscriptions.filter((each) => each !== subscription);
    };
  }

  async stop(): Promise<void> {
    this.#reflector.stop();
    await this.#ended;
  }

  async #follow(updates: AsyncGenerator<Update<Item>, never>): Promise<void> {
    try {
      for await (const update of updates) this.#apply(update);
    } catch (error) {
      if (!this.#reflector.signal.aborted) throw error;
    }
  }

  #apply({ changes }: Update<Item>): void {
    for (const change of changes) {
      if (this.#reflector.signal.aborted) return;
      this.#indexer.apply(change);
      for (const subscription of this.#subscriptions) this.#tell(subscription, eventOf(change));
    }
  }

  #tell({ handler, isEnded }: Subscription<Item>, event: CachedEvent<Item>): void {
    if (!isEnded && !this.#reflector.signal.aborted) callGuarded(() => handler(event), this.#report);
  }

  #transformed(object: KubeObject, transform: (object: KubeObject) => Item): Item | undefined {
    const name = qualifiedName(object);
    try {
      const kept = refusePromise(transform(object), 'transform');
      if (kept === undefined) throw new KeelsonError('it must return what to keep');
      if (typeof kept === 'object' && kept !== null && Object.isExtensible(kept)) markNotWhole(kept);
      return freezePlainParts(kept);
    } catch (cause) {
      this.#report(new KeelsonError(`transform failed on ${name}: ${messageOf(cause)}`, { cause }));
      return undefined;
    }
  }
}

function eventOf<Item>({ type, entry: { object }, previous }: Change<Item>): CachedEvent<Item> {
  return type === 'ADDED' ? { type, object } : { type, object, previous: previous!.object };
}
