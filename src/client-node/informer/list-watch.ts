import { callGuarded } from '../../core/async/guarded-call.js';
import { KeelsonError } from '../../core/errors.js';
import { Reflector } from '../../watch/reflector/reflector.js';
import { Store } from '../../watch/reflector/store.js';
import { report } from '../../watch/report-error.js';
import { isTransient } from '../../watch/transient.js';
import type { KubernetesObject } from '../models/types.js';
import { addOrUpdateObject, type CacheMap, deleteObject, type ObjectCallback } from './cache-map.js';
import {
  ADD,
  CHANGE,
  CONNECT,
  DELETE,
  ERROR,
  type ErrorCallback,
  type Informer,
  type ObjectCache,
  UPDATE,
} from './event-types.js';
import { type Feed, ListSource, originalOf } from './list-source.js';

const VERBS = { ADDED: ADD, MODIFIED: UPDATE, DELETED: DELETE };

/** The base of `ListWatch` in both entry points: an informer that runs on keelson's reflector. */
export class BaseListWatch<T extends KubernetesObject> implements ObjectCache<T>, Informer<T> {
  readonly #source: ListSource;
  /** The store is kept after `stop`, so that a later `start` reports only what has changed. */
  readonly #store = new Store<T>((object) => object as unknown as T);
  readonly #objects: CacheMap<T> = new Map();
  readonly #handlers = new Map<string, ErrorCallback[]>(
    [ADD, UPDATE, DELETE, CONNECT, ERROR].map((verb) => [verb, []]),
  );
  #run: { controller: AbortController; started: Promise<void>; settle: () => void } | undefined;

  constructor(feed: Feed, autoStart: boolean) {
    this.#source = new ListSource(feed, (news) => (news === 'connecting' ? this.#emit(CONNECT) : this.#run?.settle()));
    if (autoStart)
      this.start().catch((error: unknown) => this.#hasErrorHandler() || report(feed.path, error, undefined));
  }

  start(): Promise<void> {
    if (this.#run !== undefined) return this.#run.started;
    let settle!: () => void;
    let fail!: (error: unknown) => void;
    const started = new Promise<void>((resolve, reject) => ([settle, fail] = [resolve, reject]));
    const run = (this.#run = { controller: new AbortController(), started, settle });
    this.#follow(run.controller.signal, settle).catch((thrown: unknown) => {
      if (this.#run !== run) return settle();
      this.#run = undefined;
      // A program with an error handler may not await `start()`, so its rejection must not count as unhandled.
      if (this.#hasErrorHandler()) started.catch(() => {});
      fail(originalOf(thrown));
      this.#emit(ERROR, originalOf(thrown));
    });
    return started;
  }

  stop(): Promise<void> {
    const run = this.#run;
    this.#run = undefined;
    run?.controller.abort();
    return Promise.resolve();
  }

  on(verb: ADD | UPDATE | DELETE | CHANGE, cb: ObjectCallback<T>): void;
  on(verb: ERROR | CONNECT, cb: ErrorCallback): void;
  on(verb: string, cb: ErrorCallback): void {
    for (const handlers of this.#handlersOf(verb)) handlers.push(cb);
  }

  off(verb: ADD | UPDATE | DELETE | CHANGE, cb: ObjectCallback<T>): void;
  off(verb: ERROR | CONNECT, cb: ErrorCallback): void;
  off(verb: string, cb: ErrorCallback): void {
    for (const handlers of this.#handlersOf(verb)) if (handlers.includes(cb)) handlers.splice(handlers.indexOf(cb), 1);
  }

  get(name: string, namespace?: string): T | undefined {
    return this.#objects.get(namespace ?? '')?.get(name);
  }

  list(namespace?: string): ReadonlyArray<T> {
    const groups = namespace ? [this.#objects.get(namespace)] : [...this.#objects.values()];
    return groups.flatMap((group) => [...(group?.values() ?? [])]);
  }

  latestResourceVersion(): string {
    return this.#source.resourceVersion;
  }

  async #follow(signal: AbortSignal, settle: () => void): Promise<void> {
    const onError = (error: Error): void => {
      if (reflector.hasListed) settle();
      if (this.#hasErrorHandler() || !isTransient(error)) this.#fault(originalOf(error));
    };
    const reflector: Reflector<T> = new Reflector(this.#source, this.#store, {
      signal,
      onError,
      withoutWatch: 'retry',
    });
    for await (const { changes } of reflector.updates()) {
      for (const { type, entry } of changes) {
        (type === 'DELETED' ? deleteObject : addOrUpdateObject)(this.#objects, entry.object);
        this.#emit(VERBS[type], entry.object);
      }
    }
  }

  #emit(verb: string, argument?: unknown): void {
    const onFailure = (thrown: unknown): void =>
      verb === ERROR ? report("an informer's error handler", thrown, undefined) : this.#fault(thrown);
    for (const handler of this.#handlers.get(verb)!.slice()) callGuarded(() => handler(argument), onFailure);
  }

  #fault(error: unknown): void {
    if (this.#hasErrorHandler()) this.#emit(ERROR, error);
    else report(`watching ${this.#source.kind}`, error, undefined);
  }

  #hasErrorHandler(): boolean {
    return this.#handlers.get(ERROR)!.length > 0;
  }

  #handlersOf(verb: string): ErrorCallback[][] {
    return (verb === CHANGE ? [ADD, UPDATE, DELETE] : [verb]).map((each) => {
      const handlers = this.#handlers.get(each);
      if (handlers === undefined) throw new KeelsonError(`Unknown verb: ${verb}`);
      return handlers;
    });
  }
}
