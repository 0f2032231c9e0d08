import { PassThrough } from 'node:stream';

import type { ObjectList } from '../../client/client.js';
import { AbortScope, abortable, onAbort } from '../../core/async/abort.js';
import { ApiError, NetworkError, type Status } from '../../core/errors.js';
import type { KubeObject } from '../../core/object.js';
import { meetsAll, requirementsOf } from '../../core/selectors/selector.js';
import { Silence, type ListerWatcher, type WatchTerms, type WireEvent } from '../../watch/reflector/list-watch.js';
import { isConnectionFailure } from '../http/rewording.js';
import { BY_KIND, type Catalog, Model } from '../models/catalog.js';
import { decode } from '../models/codec.js';
import type { KubernetesListObject, KubernetesObject } from '../models/types.js';
import type { DoneCallback, EventCallback } from './watch-events.js';

/** The arguments with which a program makes an informer. */
export interface Feed {
  catalog: Catalog;
  path: string;
  watch: {
    watch(
      path: string,
      query: Record<string, string | boolean | undefined>,
      callback: EventCallback,
      done: DoneCallback,
    ): Promise<{ abort(): void } | undefined>;
  };
  list: () => Promise<KubernetesListObject<KubernetesObject>>;
  labelSelector: string | undefined;
  fieldSelector: string | undefined;
  delayFn?: ((ms: number) => Promise<void>) | undefined;
}

/**
 * Maps each error that `translated` made for the reflector to the one that was thrown, which the program should see.
 */
const originals = new WeakMap<object, unknown>();

export function originalOf(error: unknown): unknown {
  return originals.get(error as object) ?? error;
}

/** The reflector's `ListerWatcher`, made of a program's list function and `Watch`. */
export class ListSource implements ListerWatcher {
  readonly #feed: Feed;
  readonly #tell: (news: 'connecting' | 'watching') => void;
  /**
   * Whether the list held model instances. If so, watch events are decoded too, so that all cached objects have one
   * form.
   */
  #isDecoded = false;
  #hasJustListed = false;
  readonly kind: string;
  readonly canStream = false;
  readonly sleep: ListerWatcher['sleep'];
  resourceVersion = '';

  constructor(feed: Feed, tell: (news: 'connecting' | 'watching') => void) {
    const { path, delayFn } = feed;
    this.#feed = feed;
    this.#tell = tell;
    this.kind = path;
    this.sleep = delayFn && ((ms, signal): Promise<void> => abortable(delayFn(ms), signal));
  }

  /**
   * Calls the program's list function. That function may ignore the label selector, so the items are filtered here too.
   */
  async list<Kept>(signal: AbortSignal, keep: (object: KubeObject) => Kept): Promise<ObjectList<Kept>> {
    const { list, labelSelector = '' } = this.#feed;
    const requirements = requirementsOf(labelSelector);
    this.#tell('connecting');
    signal.throwIfAborted();
    const { metadata, items } = await abortable(Promise.resolve(list()), signal).catch((error: unknown) =>
      Promise.reject(translated(error)),
    );
    this.#isDecoded = metadata instanceof Model || items[0]?.metadata instanceof Model;
    this.#hasJustListed = true;
    this.resourceVersion = metadata?.resourceVersion ?? '';
    const chosen = (items as unknown as KubeObject[]).filter((item) => meetsAll(requirements, item.metadata.labels));
    return { metadata: { resourceVersion: this.resourceVersion }, items: chosen.map(keep) } as ObjectList<Kept>;
  }

  /**
   * Always empty: the only way to learn the newest resourceVersion from a program's list function is to list
   * everything.
   */
  newestVersion(): Promise<string> {
    return Promise.resolve('');
  }

  async *watch({ query, signal, maxSilenceMs, onOpen }: WatchTerms): AsyncGenerator<WireEvent[], void> {
    const { watch, path, labelSelector, fieldSelector } = this.#feed;
    if (!this.#hasJustListed) this.#tell('connecting');
    this.#hasJustListed = false;
    signal.throwIfAborted();
    const events = new PassThrough({ objectMode: true });
    const scope = new AbortScope(signal);
    const expectEvent = (): void =>
      scope.abortAfter(maxSilenceMs(), () => new Silence(`the watch of ${path} is silent`));
    let failure: unknown;
    // The callback returns a promise, since a test that fakes the `Watch` may await the handling of each event.
    const take = (type: string, object: unknown): unknown =>
      events.writable && new Promise((onHandled) => events.write({ type, object, onHandled }));
    const done = (error: unknown): void => void ((failure = error), events.end());
    const terms = {
      ...query,
      ...(labelSelector && { labelSelector }),
      ...(fieldSelector && { fieldSelector }),
      // Given bookmarks and no resourceVersion, the server would treat the watch as a streaming list (WatchList).
      allowWatchBookmarks: query?.['resourceVersion'] !== '',
    };
    onAbort(scope.signal, () => events.destroy());
    try {
      expectEvent();
      const opening = watch.watch(path, terms, take, done);
      const opened = Promise.resolve(opening).then((request) => onAbort(scope.signal, () => request?.abort()));
      await abortable(opened, scope.signal);
      if (!failure) onOpen();
      this.#tell('watching');
      for await (const event of events as AsyncIterable<{ type: string; object: KubeObject; onHandled: () => void }>) {
        expectEvent();
        try {
          yield [this.#read(event)];
        } finally {
          event.onHandled();
        }
      }
      if (failure) throw failure;
    } catch (error) {
      throw scope.signal.aborted ? scope.signal.reason : translated(error);
    } finally {
      scope.abort();
      scope.release();
    }
  }

  #read({ type, object }: { type: string; object: KubeObject }): WireEvent {
    if (type === 'ERROR') throw new ApiError({ code: 500, ...(object as Status) });
    this.resourceVersion = object.metadata.resourceVersion;
    return { type, object: this.#isDecoded ? decode(this.#feed.catalog, object, BY_KIND) : object } as WireEvent;
  }
}

/** Converts a program's error to keelson's classes, by which the reflector decides whether to retry. */
function translated(error: unknown): unknown {
  const {
    statusCode,
    code = statusCode,
    message = '',
  } = (error ?? {}) as { statusCode?: unknown; code?: unknown; message?: string };
  const native = isConnectionFailure(error)
    ? new NetworkError(message, { cause: error.cause })
    : typeof code === 'number' && code >= 400 && !(error instanceof ApiError)
      ? new ApiError({ code, message })
      : undefined;
  if (native !== undefined) originals.set(native, error);
  return native ?? error;
}
