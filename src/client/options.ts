import type { AccessOptions, Identity } from '../config/options.js';
import type { Selector } from '../core/selectors/selector.js';
import type { JsonPatchOperation } from '../patch/json-patch.js';
import type { IfTyped, MergePatch, StrategicPatch } from './derived-types.js';
import type { RequestHook } from './requests/request-hook.js';

/** Where `createClient` connects, and how the client behaves. */
export interface ClientOptions extends AccessOptions {
  /** The namespace of calls that name none. By default the context's, or else `default`. */
  namespace?: string | undefined;
  /** How long one request may take. By default 90,000, a little more than the server allows itself. */
  timeoutMs?: number | undefined;
  /**
   * Called with each warning from the server, such as that a kind is deprecated. It is also called with warnings about
   * the kubeconfig, such as that a renewed token could not be saved, which otherwise become process warnings.
   */
  onWarning?: ((message: string) => void) | undefined;
  /** Sees each request and its reply, for logs and tracing. */
  onRequest?: RequestHook | undefined;
}

/** What every call takes. */
export interface CallOptions {
  /** When it aborts, the call rejects with its reason. */
  signal?: AbortSignal | undefined;
  /** How long each request of the call may take. By default the client's. */
  timeoutMs?: number | undefined;
}

/** What every call about one object takes. */
export interface ObjectOptions extends CallOptions {
  /** By default the object's own, or else the client's. */
  namespace?: string | undefined;
  /** Such as `status`. */
  subresource?: string | undefined;
}

/** Names the object, when a verb is given only its kind. */
export interface Named {
  name: string;
}

/** What every write takes. */
export interface WriteOptions extends ObjectOptions {
  /** With `'server'` or `true`, the server checks the write and answers as usual, but stores nothing. */
  dryRun?: boolean | 'server' | undefined;
  /** The writer's name in `managedFields`. By default `keelson`. */
  fieldManager?: string | undefined;
  /** What an unknown field does. By default `Strict`, which makes it an error; the other two drop it. */
  fieldValidation?: 'Strict' | 'Warn' | 'Ignore' | undefined;
  /**
   * By default the client warns if the server ignores a `status` that was not sent to the subresource. `false` turns
   * that off.
   */
  statusWarning?: boolean | undefined;
}

/** Exactly one patch, named by its format. Custom kinds take no `strategic` patch. */
export type Patch<Input = unknown> =
  | { merge: IfTyped<Input, MergePatch<Input>>; strategic?: undefined; json?: undefined }
  | { strategic: IfTyped<Input, StrategicPatch<Input>>; merge?: undefined; json?: undefined }
  | { json: readonly JsonPatchOperation[]; merge?: undefined; strategic?: undefined };

/** What `patch` takes. */
export type PatchOptions<Input = unknown> = WriteOptions & Patch<Input>;

/**
 * Directs a verb at the `scale` subresource, whose `Scale` holds the number of replicas in the same way for every kind.
 */
export interface OfScale {
  subresource: 'scale';
  name?: string | undefined;
}

/** What `update` takes. */
export interface UpdateOptions<Draft> extends WriteOptions {
  /** Edits a copy of the current object, in place. It runs again on a fresh copy after each conflict. */
  change: (draft: Draft) => unknown;
}

/** What `serverSideApply` takes. */
export interface ServerSideApplyOptions extends WriteOptions {
  fieldManager: string;
  /** Takes over fields that other managers own. By default such a conflict is an error. */
  force?: boolean | undefined;
}

/** Picks objects of one kind. */
export interface SelectOptions extends CallOptions {
  /** By default the client's. */
  namespace?: string | undefined;
  allNamespaces?: boolean | undefined;
  /** Such as `'tier=web'` or `{ tier: 'web' }`. */
  labelSelector?: Selector | undefined;
  /** Such as `'status.phase=Running'`. */
  fieldSelector?: string | undefined;
}

/** What `list` and `iterate` take. */
export interface ListOptions extends SelectOptions {
  /** How many objects each request asks for. By default 500. */
  pageSize?: number | undefined;
  /** Has the server send only each object's metadata. */
  metadataOnly?: boolean | undefined;
}

/** What `delete` takes. */
export interface DeleteOptions extends CallOptions {
  /** By default the object's own, or else the client's. */
  namespace?: string | undefined;
  /**
   * What happens to the object's dependents. By default `Background`, in which the garbage collector deletes them
   * afterwards.
   */
  propagationPolicy?: 'Background' | 'Foreground' | 'Orphan' | undefined;
  gracePeriodSeconds?: number | undefined;
  /** With `'server'` or `true`, the server checks the deletion and answers as usual, but deletes nothing. */
  dryRun?: boolean | 'server' | undefined;
  /** Deletes the object only if it is still at this version. Otherwise the call rejects with a `Conflict`. */
  resourceVersion?: string | undefined;
}

/** What `deleteCollection` takes. With no selector, every object is deleted. An empty selector is an error. */
export interface DeleteCollectionOptions
  extends Omit<DeleteOptions, 'resourceVersion'>, Pick<SelectOptions, 'labelSelector' | 'fieldSelector'> {}

/** What `with` takes. */
export interface DerivedClientOptions {
  /** The namespace of calls that name none. */
  namespace?: string | undefined;
  /** The user to impersonate. It replaces any impersonation that the kubeconfig sets. */
  as?: string | Identity | undefined;
  /** When it aborts, the new client's calls and watches end, and it makes no more. Other clients go on. */
  signal?: AbortSignal | undefined;
  /** A text to put before each warning from the new client's calls, such as `'app.yaml:12: '`, or a function that gives it. */
  warningPrefix?: string | ((warning: string) => string) | undefined;
}

/** What `resolve` takes. */
export interface ResolveOptions extends CallOptions {
  /** Asks the server even if the answer is cached. */
  refresh?: boolean | undefined;
}

/** What `openApi` takes. */
export interface OpenApiOptions extends CallOptions {
  /** The document's hash in the server's index. A copy that was cached under another is not used. */
  hash?: string | undefined;
}

/** A request for any path of the API server. */
export interface RawRequest extends CallOptions {
  /** By default `GET`. */
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'HEAD' | 'OPTIONS' | undefined;
  /** Such as `/version`, already escaped. */
  path: string;
  /** The query parameters. A list is sent as one parameter for each item. */
  query?: Record<string, string | number | boolean | readonly string[] | undefined> | undefined;
  /** Sent as JSON, by the rules of `stringifyJson`. */
  body?: unknown;
  /** Sent as it is, in place of a `body`. */
  text?: string | undefined;
  headers?: Record<string, string> | undefined;
  /** By default `application/json`, or for a `PATCH` that of a merge patch. */
  contentType?: string | undefined;
  /** By default `application/json`. */
  accept?: string | undefined;
}

/** What `stream` takes. */
export interface StreamRequest extends RawRequest {
  /** Called once the server has accepted the request, which may be long before its first bytes. */
  onOpen?: (() => void) | undefined;
}
