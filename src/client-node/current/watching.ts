import { once } from 'node:events';

import { after } from '../../core/async/timers.js';
import { StreamingRequest } from '../http/requests.js';
import { abortReasonOf } from '../http/rewording.js';
import type { Informer, ObjectCache } from '../informer/event-types.js';
import { BaseListWatch } from '../informer/list-watch.js';
import {
  type DoneCallback,
  type EventCallback,
  followEvents,
  SERVER_SIDE_CLOSE,
  watchRefusal,
} from '../informer/watch-events.js';
import type { KubernetesListObject, KubernetesObject } from '../models/types.js';
import { catalog } from './generated/catalog.js';
import type { KubeConfig } from './kube-config.js';
import { prepare } from './requests.js';

/**
 * The timeout of @kubernetes/client-node 2.0. Here it covers only the wait for the response, since a watch may be quiet
 * for long, and TCP keep-alive probes detect a dead connection.
 */
const RESPONSE_TIMEOUT_MS = 30_000;

/** The function with which an informer lists its objects. */
export type ListPromise<T extends KubernetesObject> = () => Promise<KubernetesListObject<T>>;

/** The options of a `ListWatch`. */
export interface ListWatchOptions {
  /** Waits between tries, in place of a timer. */
  delayFn?: (ms: number) => Promise<void>;
}

/** Makes single watch requests, whose objects are as the server sent them. */
export class Watch {
  static SERVER_SIDE_CLOSE: object = SERVER_SIDE_CLOSE;
  private requestTimeoutMs = RESPONSE_TIMEOUT_MS;

  constructor(public config: KubeConfig) {}

  /**
   * Starts a watch, and resolves once the server has answered. `done` is called once: with `null`, an error, or an
   * `AbortError`.
   */
  async watch(
    path: string,
    queryParams: Record<string, string | number | boolean | undefined>,
    callback: EventCallback,
    done: DoneCallback,
  ): Promise<AbortController> {
    const request = new StreamingRequest(await prepare(this.config, path, { watch: true, ...queryParams }), {
      refusal: watchRefusal,
    });
    // Events are held until the caller has its result, though a mock may send them together with its answer.
    request.cork();
    const finish = followEvents(request, callback, done);
    const giveUp = (): unknown =>
      request.destroy(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    await once(request, 'response')
      .catch(() => {})
      .finally(after(this.requestTimeoutMs, giveUp));
    process.nextTick(() => request.uncork());
    const controller = new AbortController();
    controller.signal.addEventListener('abort', () => finish(abortReasonOf(controller.signal)));
    return controller;
  }
}

// oxlint-disable-next-line typescript/unbound-method
const OWN_WATCH = Watch.prototype.watch;

/** A cache that follows the server, across broken and expired watches. */
export class ListWatch<T extends KubernetesObject> extends BaseListWatch<T> {
  constructor(
    path: string,
    watch: Watch,
    listFn: ListPromise<T>,
    autoStart: boolean = true,
    labelSelector?: string,
    fieldSelector?: string,
    options?: ListWatchOptions,
  ) {
    const isStandIn = watch.watch !== OWN_WATCH;
    super(
      { catalog, path, watch, isStandIn, list: listFn, labelSelector, fieldSelector, delayFn: options?.delayFn },
      autoStart,
    );
  }
}

/** A `ListWatch` that has yet to be started. */
export function makeInformer<T extends KubernetesObject>(
  kubeconfig: KubeConfig,
  path: string,
  listPromiseFn: ListPromise<T>,
  labelSelector?: string,
  fieldSelector?: string,
): Informer<T> & ObjectCache<T> {
  return new ListWatch(path, new Watch(kubeconfig), listPromiseFn, false, labelSelector, fieldSelector);
}
