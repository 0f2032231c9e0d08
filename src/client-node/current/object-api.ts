import { groupVersionPath } from '../../client/requests/paths.js';
import { BY_KIND } from '../models/catalog.js';
import type { PatchStrategy } from '../models/operations.js';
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
import { dispatch, type Options, perform } from './api.js';
import type { Configuration } from './configuration.js';
import { catalog } from './generated/catalog.js';
import type { V1APIResource, V1APIResourceList, V1DeleteOptions, V1Status } from './generated/models.js';
import type { RequestContext } from './http.js';
import type { KubeConfig } from './kube-config.js';

const WORDING = { refusalWords: 'Unsuccessful HTTP Request' };

/** Reads and writes objects of any kind, which it finds by discovery. */
export class KubernetesObjectApi {
  protected defaultNamespace: string = 'default';
  protected apiVersionResourceCache: Record<string, V1APIResourceList> = {};
  protected configuration: Configuration;
  readonly #calls = new ObjectCalls(this as unknown as ObjectHost, catalog);

  /** Makes a client whose default namespace is the current context's. */
  static makeApiClient(kc: KubeConfig): KubernetesObjectApi {
    const client = kc.makeApiClient(KubernetesObjectApi);
    client.setDefaultNamespace(kc);
    return client;
  }

  constructor(configuration: Configuration) {
    this.configuration = configuration;
  }

  create<T extends KubernetesObject>(
    spec: T,
    pretty?: string,
    dryRun?: string,
    fieldManager?: string,
    options?: Options,
  ): Promise<T> {
    return this.#call('create', spec, { pretty, dryRun, fieldManager }, options);
  }

  replace<T extends KubernetesObject>(
    spec: T,
    pretty?: string,
    dryRun?: string,
    fieldManager?: string,
    options?: Options,
  ): Promise<T> {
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
    patchStrategy?: PatchStrategy,
    options?: Options,
  ): Promise<T> {
    return this.#call('patch', spec, { pretty, dryRun, fieldManager, force, contentType: patchStrategy }, options);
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
  ): Promise<V1Status> {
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
  ): Promise<T> {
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
  ): Promise<KubernetesListObject<T>> {
    const values = { pretty, exact, exportt, fieldSelector, labelSelector, limit, continueToken };
    return this.#call('list', { apiVersion, kind, metadata: { namespace: namespace! } }, values, options);
  }

  protected setDefaultNamespace(kc: KubeConfig): string {
    return (this.defaultNamespace = defaultNamespaceOf(kc));
  }

  protected specUriPath(spec: KubernetesObject, action: KubernetesApiAction, options?: Options): Promise<string> {
    return pathOf(this as unknown as ObjectHost, spec, action, options);
  }

  protected apiVersionPath(apiVersion: string): string {
    return groupVersionPath(apiVersion);
  }

  protected resource(apiVersion: string, kind: string, options?: Options): Promise<V1APIResource | undefined> {
    return findResource(
      this as unknown as ObjectHost,
      apiVersion,
      kind,
      async (call) => (await perform(this.configuration, call, { ...options, ...WORDING })).data,
    );
  }

  protected async requestPromise<T extends KubernetesObject>(
    requestContext: RequestContext,
    type: string = BY_KIND,
    options?: Options,
  ): Promise<T> {
    return (await dispatch(this.configuration, requestContext, type, { ...options, ...WORDING })).data as T;
  }

  #call<Result>(
    action: KubernetesApiAction,
    spec: KubernetesObject,
    values: Record<string, unknown>,
    options: Options | undefined,
  ): Promise<Result> {
    return this.#calls.make(
      action,
      spec,
      values,
      options,
      async (call) => (await perform(this.configuration, call, { ...options, ...WORDING })).data,
    );
  }
}
