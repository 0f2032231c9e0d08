import type { Client } from '../client/client.js';
import type { SelectOptions } from '../client/options.js';
import { selectionRequest, type Target } from '../client/paths.js';
import { backoffMs, sleep } from '../core/abort.js';
import { ApiError, isApiError, isNetworkError, isTimeoutError, type Status } from '../core/errors.js';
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

/** Reports the objects that a selection holds, and then each change to them, across broken and expired watches. */
export class Watcher {
  readonly #kube: Client;
  readonly #target: Target;
  readonly #options: SelectOptions;
  /** The last state reported for each object, by namespace and name. A new list is compared with it. */
  readonly #known = new Map<string, { uid: string; resourceVersion: string; object: KubeObject }>();
  #state: State = { name: 'listing' };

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
      try {
        yield* before.name === 'listing' ? this.#list() : this.#follow(before.resourceVersion);
      } catch (error) {
        this.#options.signal?.throwIfAborted();
        if (isApiError(error) && error.code === 410) this.#state = { name: 'listing' };
        else if (!isTransient(error)) throw error;
      }
      const progressed = this.#state !== before && this.#state.name === 'following';
      if (progressed && before.name === 'listing') continue;
      if (progressed || performance.now() - startedAt > SHORTEST_HEALTHY_WATCH_MS) failures = 0;
      else await sleep(backoffMs(++failures, FIRST_BACKOFF_MS, MAX_BACKOFF_MS), this.#options.signal);
    }
  }

  async *#list(): AsyncGenerator<WatchEvent | Synced, void> {
    const { items, metadata } = await this.#kube.list<KubeObject>(this.#target as KubeObject, this.#options);
    const listed = new Map(items.map((object) => [keyOf(object), object]));
    for (const [key, { uid, object }] of this.#known) {
      if (listed.get(key)?.metadata.uid !== uid) yield this.#record({ type: 'DELETED', object });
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

    for await (const line of eventLines(this.#kube.stream({ ...request, query }))) {
      const event = parseServerJson(line) as WireEvent;
      if (event.type === 'ERROR') throw new ApiError({ code: 500, ...event.object });
      this.#state = { name: 'following', resourceVersion: event.object.metadata.resourceVersion };
      if (event.type !== 'BOOKMARK') yield this.#record(event);
    }
  }

  /** The uid and version are kept apart from the object, which its receiver is free to change. */
  #record(event: WatchEvent): WatchEvent {
    const { object } = event;
    const { uid, resourceVersion } = object.metadata;
    if (event.type === 'DELETED') this.#known.delete(keyOf(object));
    else this.#known.set(keyOf(object), { uid, resourceVersion, object });
    return event;
  }
}

function keyOf({ metadata }: KubeObject): string {
  return `${metadata.namespace ?? ''}/${metadata.name}`;
}

function isTransient(error: unknown): boolean {
  return (
    isNetworkError(error) || isTimeoutError(error) || (isApiError(error) && (error.code === 429 || error.code >= 500))
  );
}
