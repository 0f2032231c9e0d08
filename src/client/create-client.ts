import { resolveAccess } from '../config/access.js';
import { isApiError, KeelsonError } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import type { OpenApiDocument } from '../patch/merge-rules.js';
import { isMissingPath } from './api-error.js';
import type { ApiResource, Client, ObjectList } from './client.js';
import { Discovery } from './discovery.js';
import { OpenApiDocuments } from './open-api.js';
import type {
  CallOptions,
  ClientOptions,
  DeleteOptions,
  ListOptions,
  ObjectOptions,
  PatchOptions,
  RawRequest,
  ServerSideApplyOptions,
  UpdateOptions,
  WriteOptions,
} from './options.js';
import { checkOptionsOf } from './options.js';
import { DEFAULT_PAGE_SIZE, type FetchPage, iteratePages, readAllPages } from './pages.js';
import { collectionPath, nameOf, namespaceOf, objectPath, selectionRequest, type Target } from './paths.js';
import { Requester } from './requester.js';
import { update } from './update.js';

/**
 * Makes a client for the cluster that a kubeconfig points at. It reads the kubeconfig now, and connects on first use.
 *
 * @example
 * const kube = createClient();
 * const { items } = await kube.list({ apiVersion: 'v1', kind: 'Pod' });
 */
export function createClient(options: ClientOptions = {}): Client {
  checkOptionsOf('createClient', options);
  const access = resolveAccess(options);
  const requester = new Requester(access, options);
  const shared = { requester, discovery: new Discovery(requester), documents: new OpenApiDocuments(requester) };
  return new UntypedClient(shared, options.namespace ?? access.namespace) as Client;
}

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  json: 'application/json-patch+json',
} as const;

/** What the clients that `with` makes have in common. */
interface Shared {
  requester: Requester;
  discovery: Discovery;
  documents: OpenApiDocuments;
}

/** The verbs as they are at run time, where every kind is alike. `Client` documents them and gives them types. */
class UntypedClient {
  readonly #shared: Shared;
  readonly server: string;
  readonly namespace: string;
  readonly closed: AbortSignal;

  constructor(shared: Shared, namespace: string) {
    this.#shared = shared;
    this.server = shared.requester.server;
    this.namespace = namespace;
    this.closed = shared.requester.closed;
  }

  async get(target: Target, options: ObjectOptions = {}): Promise<KubeObject> {
    checkOptionsOf('get', options);
    return this.#requestObject(target, options, {});
  }

  async find(target: Target, options: ObjectOptions = {}): Promise<KubeObject | undefined> {
    try {
      return await this.get(target, options);
    } catch (error) {
      if (isApiError(error, 'NotFound') && !isMissingPath(error)) return undefined;
      throw error;
    }
  }

  async list(target: Target, options: ListOptions = {}): Promise<ObjectList> {
    checkOptionsOf('list', options);
    const resource = await this.resolve(target, options);
    return readAllPages(resource, this.#pageFetcher(target, options), options.pageSize ?? DEFAULT_PAGE_SIZE);
  }

  async *iterate(target: Target, options: ListOptions = {}): AsyncGenerator<KubeObject, void> {
    checkOptionsOf('list', options);
    const resource = await this.resolve(target, options);
    yield* iteratePages(resource, this.#pageFetcher(target, options), options.pageSize ?? DEFAULT_PAGE_SIZE);
  }

  async create(object: Target, options: WriteOptions = {}): Promise<KubeObject> {
    checkOptionsOf('create', options);
    const request = { method: 'POST', query: writeQuery(options), body: object } as const;
    if (options.subresource !== undefined) return this.#requestObject(object, options, request);
    return this.#requestKind(object, options, (resource) => ({
      ...request,
      path: collectionPath(resource, namespaceOf(object, options, this.namespace)),
    }));
  }

  async replace(object: Target, options: WriteOptions = {}): Promise<KubeObject> {
    checkOptionsOf('replace', options);
    return this.#requestObject(object, options, { method: 'PUT', query: writeQuery(options), body: object });
  }

  async patch(target: Target, options: PatchOptions): Promise<KubeObject> {
    checkOptionsOf('patch', options);
    const [format, ...others] = (['merge', 'strategic', 'json'] as const).filter((each) => options[each] !== undefined);
    if (format === undefined || others.length > 0) {
      throw new KeelsonError('a patch needs exactly one of "merge", "strategic" and "json"');
    }
    const patch = { contentType: PATCH_TYPES[format], body: options[format] };
    return this.#requestObject(target, options, { method: 'PATCH', query: writeQuery(options), ...patch });
  }

  async update(target: Target, options: UpdateOptions<KubeObjectInput>): Promise<KubeObject> {
    checkOptionsOf('update', options);
    return update(this as Client, target, options, (body) =>
      this.#requestObject(target, options, { method: 'PUT', query: writeQuery(options), body }),
    );
  }

  async serverSideApply(object: Target, options: ServerSideApplyOptions): Promise<KubeObject> {
    checkOptionsOf('serverSideApply', options);
    return this.#requestObject(object, options, {
      method: 'PATCH',
      query: { ...writeQuery(options), force: options.force },
      contentType: 'application/apply-patch+yaml',
      body: object,
    });
  }

  async delete(target: Target, options: DeleteOptions = {}): Promise<KubeObject> {
    checkOptionsOf('delete', options);
    const uid = target.metadata?.uid;
    const body = {
      propagationPolicy: options.propagationPolicy ?? 'Background',
      gracePeriodSeconds: options.gracePeriodSeconds,
      dryRun: options.dryRun === true ? ['All'] : undefined,
      preconditions: uid ? { uid } : undefined,
    };
    return this.#requestObject(target, options, { method: 'DELETE', body });
  }

  discover(options: CallOptions = {}): Promise<ApiResource[]> {
    return this.#shared.discovery.all(options);
  }

  resolve(kind: Target, options: CallOptions = {}): Promise<ApiResource> {
    return this.#shared.discovery.resolve(kind, options);
  }

  async openApi(apiVersion: string, options: CallOptions = {}): Promise<OpenApiDocument | undefined> {
    return this.#shared.documents.get(apiVersion, options);
  }

  request(request: RawRequest): Promise<unknown> {
    return this.#shared.requester.request(request);
  }

  stream(request: RawRequest): AsyncGenerator<Uint8Array, void> {
    return this.#shared.requester.stream(request);
  }

  with(options: { namespace?: string }): UntypedClient {
    checkOptionsOf('with', options);
    return new UntypedClient(this.#shared, options.namespace ?? this.namespace);
  }

  close(): void {
    this.#shared.requester.close();
  }

  #pageFetcher(target: Target, options: ListOptions): FetchPage {
    return (paging) =>
      this.#requestKind(target, options, (resource) => {
        const request = selectionRequest(resource, target, options, this.namespace);
        return { ...request, query: { ...request.query, ...paging } };
      });
  }

  #requestObject(target: Target, options: ObjectOptions, request: Omit<RawRequest, 'path'>): Promise<KubeObject> {
    return this.#requestKind(target, options, (resource) => ({
      ...request,
      path: objectPath(
        resource,
        namespaceOf(target, options, this.namespace),
        nameOf(target, options),
        options.subresource,
      ),
    }));
  }

  /** If the kind's path has gone, its definition was removed or made anew, so discovery is asked again. */
  async #requestKind<Reply extends object>(
    target: Target,
    { signal, timeoutMs }: CallOptions,
    requestFor: (resource: ApiResource) => RawRequest,
  ): Promise<Reply> {
    const { requester, discovery } = this.#shared;
    const request = requestFor(await discovery.resolve(target, { signal, timeoutMs }));
    try {
      return await requester.requestObject({ ...request, signal, timeoutMs });
    } catch (error) {
      if (!isApiError(error) || !isMissingPath(error)) throw error;
      discovery.forget(target.apiVersion);
      const moved = requestFor(await discovery.resolve(target, { signal, timeoutMs }));
      if (moved.path === request.path) throw error;
      return requester.requestObject({ ...moved, signal, timeoutMs });
    }
  }
}

function writeQuery({ dryRun, fieldManager, fieldValidation = 'Strict' }: WriteOptions): RawRequest['query'] {
  return { dryRun: dryRun === true ? 'All' : undefined, fieldManager, fieldValidation };
}
