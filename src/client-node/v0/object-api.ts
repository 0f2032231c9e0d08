import { groupVersionPath } from '../../client/requests/paths.js';
import { BY_KIND } from '../models/catalog.js';
import { decode } from '../models/codec.js';
import { PatchStrategy } from '../models/operations.js';
import type { KubernetesListObject, KubernetesObject } from '../models/types.js';
import {
  defaultNamespaceOf,
  findResource,
  type KubernetesApiAction,
  type KubernetesObjectHeader,
  ObjectCalls,
  type ObjectHost,
  pathOf,
} from '../object-calls.js';
import { dispatch, type Options, perform, type Reply } from './api.js';
import { ApisApi } from './generated/apis.js';
import { catalog } from './generated/catalog.js';
import type { V1APIResource, V1APIResourceList, V1DeleteOptions, V1Status } from './generated/models.js';
import type { KubeConfig } from './kube-config.js';
import type { RequestOptions } from './request-options.js';
import { Watch } from './watching.js';

/** Any object that has a `spec`. */
export interface KubernetesObjectWithSpec extends KubernetesObject {
  spec: object;
}

/** The types of a watch's events. */
export enum KubernetesEventType {
  ADDED = 'ADDED',
  MODIFIED = 'MODIFIED',
  DELETED = 'DELETED',
  BOOKMARK = 'BOOKMARK',
  ERROR = 'ERROR',
}

/** One event of a watch, as the server sends it. */
export type WatchObject<T extends KubernetesObject> = { type: KubernetesEventType; object: T };
/** The listener for the events of `KubernetesObjectApi.watch`. */
export type WatchCallback<T extends KubernetesObject> = (
  phase: KubernetesEventType,
  apiObj: T,
  watchObj?: WatchObject<T>,
) => void;
/** Where `KubernetesObjectApi.watch` starts, and whether it gets bookmarks. */
export type WatchOptions = { allowWatchBookmarks?: boolean; resourceVersion?: string };
/** Ends a watch. */
export type WatchResult = { abort: () => void };

/** The content types of a patch. */
export class PatchUtils {
  static PATCH_FORMAT_JSON_PATCH: string = PatchStrategy.JsonPatch;
  static PATCH_FORMAT_JSON_MERGE_PATCH: string = PatchStrategy.MergePatch;
  static PATCH_FORMAT_STRATEGIC_MERGE_PATCH: string = PatchStrategy.StrategicMergePatch;
  static PATCH_FORMAT_APPLY_YAML: string = PatchStrategy.ServerSideApply;
}

/** Reads and writes objects of any kind, which it finds by discovery. */
export class KubernetesObjectApi extends ApisApi {
  protected defaultNamespace: string = 'default';
  protected apiVersionResourceCache: Record<string, V1APIResourceList> = {};
  protected watcher?: Watch;
  readonly #calls = new ObjectCalls(this as unknown as ObjectHost, catalog);

  /** Makes a client whose default namespace is the current context's. */
  static makeApiClient(kc: KubeConfig): KubernetesObjectApi {
    const client = kc.makeApiClient(KubernetesObjectApi);
    client.setDefaultNamespace(kc);
    client.watcher = new Watch(kc);
    return client;
  }

  create<T extends KubernetesObject>(
    spec: T,
    pretty?: string,
    dryRun?: string,
    fieldManager?: string,
    options?: Options,
  ): Reply<T> {
    return this.#call('create', spec, { pretty, dryRun, fieldManager }, options);
  }

  replace<T extends KubernetesObject>(
    spec: T,
    pretty?: string,
    dryRun?: string,
    fieldManager?: string,
    options?: Options,
  ): Reply<T> {
    return this.#call('replace', spec, { pretty, dryRun, fieldManager }, options);
  }

  /**
   * Patches an object: by default with a strategic merge patch, or with a merge patch if its kind takes no strategic
   * one.
   */
  patch<T extends KubernetesObject>(
    spec: T,
    pretty?: string,
    dryRun?: string,
    fieldManager?: string,
    force?: boolean,
    options?: Options,
  ): Reply<T> {
    return this.#call('patch', spec, { pretty, dryRun, fieldManager, force }, options);
  }

  /** Deletes an object. The result is a Status, or the object if that still exists. */
  delete(
    spec: KubernetesObject,
    pretty?: string,
    dryRun?: string,
    gracePeriodSeconds?: number,
    orphanDependents?: boolean,
    propagationPolicy?: string,
    body?: V1DeleteOptions,
    options?: Options,
  ): Reply<V1Status> {
    return this.#call(
      'delete',
      spec,
      { pretty, dryRun, gracePeriodSeconds, orphanDependents, propagationPolicy, body },
      options,
    );
  }

  read<T extends KubernetesObject>(
    spec: KubernetesObjectHeader<T>,
    pretty?: string,
    exact?: boolean,
    exportt?: boolean,
    options?: Options,
  ): Reply<T> {
    return this.#call('read', spec as KubernetesObject, { pretty, exact, exportt }, options);
  }

  /** Lists the objects of a kind. With no namespace, it lists those of all namespaces. */
  list<T extends KubernetesObject>(
    apiVersion: string,
    kind: string,
    namespace?: string,
    pretty?: string,
    exact?: boolean,
    exportt?: boolean,
    fieldSelector?: string,
    labelSelector?: string,
    limit?: number,
    continueToken?: string,
    options?: Options,
  ): Reply<KubernetesListObject<T>> {
    const values = { pretty, exact, exportt, fieldSelector, labelSelector, limit, continueToken };
    return this.#call('list', { apiVersion, kind, metadata: { namespace: namespace! } }, values, options);
  }

  /** Makes one watch request, whose objects have the form that `read` gives. */
  async watch<T extends KubernetesObject>(terms: {
    resource: { apiVersion: string; kind: string; namespace?: string };
    options?: WatchOptions;
    callback: WatchCallback<T>;
    done: (err: unknown) => void;
  }): Promise<WatchResult> {
    if (this.watcher === undefined)
      throw new Error('Watcher not initialized: the client must come from KubernetesObjectApi.makeApiClient');
    const { apiVersion, kind, namespace } = terms.resource;
    const path = await this.specUriPath({ apiVersion, kind, metadata: { namespace: namespace! } }, 'list');
    const onEvent = (phase: string, data: unknown): void => {
      const event = { type: phase as KubernetesEventType, object: decode(catalog, data, BY_KIND) as T };
      return terms.callback(event.type, event.object, event);
    };
    const request = (await this.watcher.watch(
      path.slice(this.basePath.length),
      terms.options,
      onEvent,
      terms.done,
    )) as WatchResult;
    return { abort: () => request.abort() };
  }

  protected setDefaultNamespace(kc: KubeConfig): string {
    return (this.defaultNamespace = defaultNamespaceOf(kc));
  }

  protected async specUriPath(spec: KubernetesObject, action: KubernetesApiAction): Promise<string> {
    return this.basePath + (await pathOf(this as unknown as ObjectHost, spec, action, undefined));
  }

  protected apiVersionPath(apiVersion: string): string {
    return this.basePath + groupVersionPath(apiVersion);
  }

  protected resource(apiVersion: string, kind: string): Promise<V1APIResource | undefined> {
    return findResource(
      this as unknown as ObjectHost,
      apiVersion,
      kind,
      async (call) => (await perform(this, call, undefined)).body,
    );
  }

  protected generateHeaders(optionsHeaders: Options['headers'], action: string = 'GET'): Options['headers'] {
    const ofPatch = action === 'PATCH' && { 'content-type': PatchStrategy.StrategicMergePatch };
    return { ...(this.defaultHeaders as object), accept: 'application/json', ...ofPatch, ...optionsHeaders };
  }

  protected requestPromise<T = KubernetesObject>(requestOptions: RequestOptions, type: string = BY_KIND): Reply<T> {
    return dispatch(this, requestOptions, type) as Reply<T>;
  }

  #call<Result>(
    action: KubernetesApiAction,
    spec: KubernetesObject,
    values: Record<string, unknown>,
    options: Options | undefined,
  ): Reply<Result> {
    return this.#calls.make(action, spec, values, options, (call) => perform(this, call, options));
  }
}
