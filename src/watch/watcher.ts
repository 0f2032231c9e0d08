import type { Client } from '../client/client.js';
import type { SelectOptions } from '../client/options.js';
import { selectionRequest, type Target } from '../client/paths.js';
import { AbortScope, backoffMs, sleep } from '../core/abort.js';
import {
  ApiError,
  isApiError,
  isNetworkError,
  isTimeoutError,
  type KeelsonError,
  NetworkError,
  type Status,
  TimeoutError,
} from '../core/errors.js';
import type { KubeObject } from '../core/object.js';
import { parseServerJson } from '../core/parse-json.js';
import { eventLines } from './event-lines.js';

/** A change to one object. For `DELETED`, the object is its last known state. */
export interface WatchEvent<Read = KubeObject> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  object: Read;
}

/** The events so far add up to a whole list. */
export interface Synced {
  type: 'SYNCED';
}

type WireEvent = WatchEvent | { type: 'BOOKMARK'; object: KubeObject } | { type: 'ERROR'; object: Status };

/**
 * - `listing`: what exists is unknown, because nothing was read yet or the server has forgotten our version.
 * - `following`: all up to `resourceVersion` has been reported, and a watch can go on from there.
 */
type State = { name: 'listing' } | { name: 'following'; resourceVersion: string };

// These times are client-go's.
const FIRST_BACKOFF_MS = 800;
const MAX_BACKOFF_MS = 30_000;
const SHORTEST_HEALTHY_WATCH_MS = 1000;
const SHORTEST_WATCH_SECONDS = 300;
const FORGIVEN_AFTER_MS = 120_000;
/** HTTP/1.1 has no pings, so there a dead link shows only as a watch that outlasts its timeout by this much. */
const GRACE_SECONDS = 30;

/** Reports the objects that a selection holds, and then each change to them, across broken and expired watches. */
export class Watcher {
  readonly #kube: Client;
  readonly #target: Target;
  readonly #options: SelectOptions;
  /** The last state reported for each object, by namespace and name. A new list is compared with it. */
  readonly #known = new Map<string, { uid: string; resourceVersion: string; object: KubeObject }>();
  #state: State = { name: 'listing' };
  /** Why it is out of touch with the server, if it is. */
  lastFailure: KeelsonError | undefined;

  constructor(kube: Client, target: Target, options: SelectOptions) {
    this.#kube = kube;
    this.#target = target;
    this.#options = options;
  }

  /** It throws if the first list fails, on a refusal that waiting will not mend, and when the signal aborts. */
  async *events(): AsyncGenerator<WatchEvent | Synced, never> {
    yield* this.#list();
    for (let failures = 0; ;) {
      const startedAt = performance.now();
      const before = this.#state;
      let isHealthy = false;
      try {
        yield* before.name === 'listing' ? this.#list() : this.#follow(before.resourceVersion);
        // A list proves nothing about watching, so it neither counts as a failure nor ends a run of them.
        if (before.name === 'listing') continue;
        isHealthy = this.#hasAdvancedFrom(before) || performance.now() - startedAt > SHORTEST_HEALTHY_WATCH_MS;
      } catch (error) {
        this.#options.signal?.throwIfAborted();
        if (this.#hasAdvancedFrom(before) || performance.now() - startedAt > FORGIVEN_AFTER_MS) failures = 0;
        if (isApiError(error) && error.code === 410) this.#state = { name: 'listing' };
        else if (isTransient(error)) this.lastFailure = error;
        else throw error;
      }
      if (isHealthy) failures = 0;
      else await sleep(backoffMs(++failures, FIRST_BACKOFF_MS, MAX_BACKOFF_MS), this.#options.signal);
    }
  }

  #hasAdvancedFrom(before: State): boolean {
    const now = this.#state;
    return before.name === 'following' && now.name === 'following' && now.resourceVersion !== before.resourceVersion;
  }

  async *#list(): AsyncGenerator<WatchEvent | Synced, void> {
    const { items, metadata } = await this.#kube.list<KubeObject>(this.#target as KubeObject, this.#options);
    this.lastFailure = undefined;
    const listed = new Map(items.map((object) => [keyOf(object), object]));
    for (const [key, { uid, object }] of this.#known) {
      if (listed.get(key)?.metadata.uid !== uid) yield this.#record({ type: 'DELETED', object }, key);
    }
    for (const [key, object] of listed) {
      const version = this.#known.get(key)?.resourceVersion;
      if (version === undefined) yield this.#record({ type: 'ADDED', object });
      else if (version !== object.metadata.resourceVersion) yield this.#record({ type: 'MODIFIED', object });
    }
    this.#state = { name: 'following', resourceVersion: metadata.resourceVersion };
    yield { type: 'SYNCED' };
  }

  async *#follow(resourceVersion: string): AsyncGenerator<WatchEvent, void> {
    const resource = await this.#kube.resolve(this.#target, this.#options);
    const request = selectionRequest(resource, this.#target, this.#options, this.#kube.namespace);
    const timeoutSeconds = Math.floor(SHORTEST_WATCH_SECONDS * (1 + Math.random()));
    const query = { ...request.query, watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds };

    const scope = new AbortScope(this.#options.signal);
    scope.abortAfter(
      (timeoutSeconds + GRACE_SECONDS) * 1000,
      () => new TimeoutError(`${this.#kube.server} went silent`),
    );
    try {
      this.lastFailure = undefined;
      for await (const line of eventLines(this.#kube.stream({ ...request, query, signal: scope.signal }))) {
        const event = this.#parse(line);
        if (event.type === 'ERROR') throw new ApiError({ code: 500, ...event.object });
        this.#state = { name: 'following', resourceVersion: event.object.metadata.resourceVersion };
        if (event.type !== 'BOOKMARK') yield this.#record(event);
      }
    } finally {
      scope.release();
    }
  }

  #parse(line: string): WireEvent {
    try {
      return parseServerJson(line) as WireEvent;
    } catch (cause) {
      throw new NetworkError(`a watch event from ${this.#kube.server} is not JSON`, { cause });
    }
  }

  /** The key, uid and version are kept apart from the object, which its receiver is free to change. */
  #record(event: WatchEvent, key: string = keyOf(event.object)): WatchEvent {
    const { object } = event;
    const { uid, resourceVersion } = object.metadata;
    if (event.type === 'DELETED') this.#known.delete(key);
    else this.#known.set(key, { uid, resourceVersion, object });
    return event;
  }
}

function keyOf({ metadata }: KubeObject): string {
  return `${metadata.namespace ?? ''}/${metadata.name}`;
}

export function isTransient(error: unknown): error is KeelsonError {
  return (
    isNetworkError(error) || isTimeoutError(error) || (isApiError(error) && (error.code === 429 || error.code >= 500))
  );
}
