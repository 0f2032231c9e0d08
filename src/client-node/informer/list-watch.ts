import { callGuarded } from '../../core/async/guarded-call.js';
import { KeelsonError } from '../../core/errors.js';
import type { KubeObject } from '../../core/object.js';
import type { Change } from '../../watch/reflector/store.js';
import { report } from '../../watch/report-error.js';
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
import { isTransient } from './failures.js';
import { type Feed, FeedReader } from './feed-reader.js';

const VERBS = { ADDED: ADD, MODIFIED: UPDATE, DELETED: DELETE };

/** The base of `ListWatch` in both entry points: the cache and the listeners of an informer. */
export class BaseListWatch<T extends KubernetesObject> implements ObjectCache<T>, Informer<T> {
  readonly #path: string;
  readonly #reader: FeedReader;
  readonly #objects: CacheMap<T> = new Map();
  readonly #handlers = new Map<string, ErrorCallback[]>(
    [ADD, UPDATE, DELETE, CONNECT, ERROR].map((verb) => [verb, []]),
  );
  #run: { started: Promise<void>; settle: () => void; fail: (error: unknown) => void } | undefined;

  constructor(feed: Feed, autoStart: boolean) {
    this.#path = feed.path;
    this.#reader = new FeedReader(feed, {
      onConnecting: () => this.#emit(CONNECT),
      onChanges: (changes) => this.#apply(changes),
      onWatching: () => this.#run?.settle(),
      onFailure: (error, hasStopped) => this.#takeFailure(error, hasStopped),
    });
    if (autoStart)
      this.start().catch((error: unknown) => this.#hasErrorHandler() || report(feed.path, error, undefined));
  }

  start(): Promise<void> {
    if (this.#run !== undefined) return this.#run.started;
    let settle!: () => void;
    let fail!: (error: unknown) => void;
    const started = new Promise<void>((resolve, reject) => ([settle, fail] = [resolve, reject]));
    this.#run = { started, settle, fail };
    this.#reader.start();
    return started;
  }

  stop(): Promise<void> {
    this.#run?.settle();
    this.#run = undefined;
    this.#reader.stop();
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
    return this.#reader.resourceVersion;
  }

  #apply(changes: Change<KubeObject>[]): void {
    for (const { type, entry } of changes) {
      (type === 'DELETED' ? deleteObject : addOrUpdateObject)(this.#objects, entry.object as unknown as T);
      this.#emit(VERBS[type], entry.object);
    }
  }

  #takeFailure(error: unknown, hasStopped: boolean): void {
    const run = this.#run!;
    if (hasStopped) this.#run = undefined;
    if (this.#reader.hasListed) run.settle();
    else if (hasStopped) {
      // A program with an error handler may not await `start()`, so its rejection must not count as unhandled.
      if (this.#hasErrorHandler()) run.started.catch(() => {});
      run.fail(error);
      return this.#emit(ERROR, error);
    }
    if (this.#hasErrorHandler() || !isTransient(error)) this.#fault(error);
  }

  #emit(verb: string, argument?: unknown): void {
    const onFailure = (thrown: unknown): void =>
      verb === ERROR ? report("an informer's error handler", thrown, undefined) : this.#fault(thrown);
    for (const handler of this.#handlers.get(verb)!.slice()) callGuarded(() => handler(argument), onFailure);
  }

  #fault(error: unknown): void {
    if (this.#hasErrorHandler()) this.#emit(ERROR, error);
    else report(`watching ${this.#path}`, error, undefined);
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
