import type { Status } from '../core/errors.js';
import type { Kind, ObjectOf, Typed } from '../core/kind.js';
import type { DeepReadonly, KubeObject, KubeObjectInput, ReadonlyInput, WithQuantities } from '../core/object.js';
import type { Scale, ScaleInput } from '../kinds/autoscaling/v1.js';
import type { OpenApiDocument } from '../schema/open-api.js';
import type { Draft, MetadataOnly, Mixed, PartialInput, Whole } from './derived-types.js';
import type {
  CallOptions,
  DeleteCollectionOptions,
  DeleteOptions,
  DerivedClientOptions,
  OfScale,
  ListOptions,
  Named,
  ObjectOptions,
  OpenApiOptions,
  PatchOptions,
  RawRequest,
  ResolveOptions,
  ServerSideApplyOptions,
  StreamRequest,
  UpdateOptions,
  WriteOptions,
} from './options.js';

/** A kind that the server serves. It can be passed to any verb. */
export interface ApiResource extends Kind {
  /** Its name in paths, such as `deployments`. */
  readonly plural: string;
  readonly singular: string;
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
  readonly shortNames: readonly string[];
  readonly categories: readonly string[];
  readonly subresources: readonly string[];
}

/** An object that is passed to a verb to name its kind, name and namespace. */
export type ObjectRef<Read = KubeObject, Input = KubeObjectInput> = Kind<Read, Input> &
  (ReadonlyInput | KubeObjectInput);

/** An object to be written. `NoInfer` keeps a misspelt field from widening the type that should refuse it. */
export type WritableObject<Read, Input> = Typed<Read, Input> &
  NoInfer<DeepReadonly<Input> | WithQuantities<Input>> &
  Whole;

/** An object with some of its fields. To have them checked, spread the kind into it: `{ ...Deployment, metadata }`. */
export type Applicable<Read, Input> = Kind<Read, Input> &
  (string extends keyof Input
    ? ReadonlyInput | KubeObjectInput
    : ReadonlyInput & NoInfer<PartialInput<WithQuantities<Input>>>);

type AnyObject = Kind<unknown, unknown> & ReadonlyInput;
type WholeObject = AnyObject & Whole;
type WholeListOptions = ListOptions & { metadataOnly?: false | undefined };

// When no overload fits a call, the compiler explains only the last one, provided that there are at least four. So a
// verb that takes either a kind or an object ends with an overload that follows its first argument: given a kind, it
// asks for the name. Completions in such a call come from the first overload, which therefore lists `name` too.
type IsBareKind<Given> = unknown extends Given ? false : 'metadata' extends keyof Given ? false : true;
type KindOrObject<Given, Read, Input> = Given &
  Kind<Read, Input> &
  (IsBareKind<Given> extends true ? unknown : ReadonlyInput | KubeObjectInput);
type OptionsFor<Given, Options> = IsBareKind<Given> extends true ? [options: Options & Named] : [options?: Options];

/** The objects of a list, from one consistent snapshot. */
export interface ObjectList<Read = KubeObject> {
  apiVersion: string;
  kind: string;
  metadata: { resourceVersion: string };
  items: Read[];
}

/** A connection to one cluster. No method changes its arguments. */
export interface Client {
  /** The API server's URL. */
  readonly server: string;
  /** The namespace of calls that name none. */
  readonly namespace: string;
  /** Aborts when the client is closed, or when the signal that `with` was given does. */
  readonly closed: AbortSignal;

  /** Reads one object. If it does not exist, that is an `ApiError` with the reason `NotFound`. */
  get<Given extends AnyObject>(
    object: Mixed<Given>,
    options?: ObjectOptions & Partial<Named> & { subresource?: undefined },
  ): Promise<ObjectOf<Given>>;
  get(target: Kind<unknown, unknown> | ObjectRef, options: ObjectOptions & OfScale): Promise<Scale>;
  get<Read = KubeObject>(kind: Kind<Read, unknown>, options: ObjectOptions & Named): Promise<Read>;
  get<Read = KubeObject>(object: ObjectRef<Read, unknown>, options?: ObjectOptions): Promise<Read>;
  get<Read = KubeObject, Given = unknown>(
    target: KindOrObject<Given, Read, unknown>,
    ...options: OptionsFor<Given, ObjectOptions>
  ): Promise<Read>;

  /** Reads one object, or gives `undefined` if it does not exist. An unknown kind is still an error. */
  find<Given extends AnyObject>(
    object: Mixed<Given>,
    options?: ObjectOptions & Partial<Named>,
  ): Promise<ObjectOf<Given> | undefined>;
  find<Read = KubeObject>(kind: Kind<Read, unknown>, options: ObjectOptions & Named): Promise<Read | undefined>;
  find<Read = KubeObject>(object: ObjectRef<Read, unknown>, options?: ObjectOptions): Promise<Read | undefined>;
  find<Read = KubeObject, Given = unknown>(
    target: KindOrObject<Given, Read, unknown>,
    ...options: OptionsFor<Given, ObjectOptions>
  ): Promise<Read | undefined>;

  /** Reads every page of a list. Each item has its `apiVersion` and `kind`, so it can be written back. */
  list<Given extends Kind<unknown, unknown>>(
    kind: Mixed<Given>,
    options?: WholeListOptions,
  ): Promise<ObjectList<ObjectOf<Given>>>;
  list<Read = KubeObject, Input = KubeObjectInput>(
    kind: Kind<Read, Input>,
    options: ListOptions & { metadataOnly: true },
  ): Promise<ObjectList<MetadataOnly<Read, Input>>>;
  list<Read = KubeObject>(kind: Kind<Read, unknown>, options?: WholeListOptions): Promise<ObjectList<Read>>;

  /**
   * Yields the items of a list while holding one page at a time. If the loop outlasts the server's continue token,
   * usually five minutes, the remaining items come from a newer snapshot.
   */
  iterate<Given extends Kind<unknown, unknown>>(
    kind: Mixed<Given>,
    options?: WholeListOptions,
  ): AsyncGenerator<ObjectOf<Given>, void>;
  iterate<Read = KubeObject, Input = KubeObjectInput>(
    kind: Kind<Read, Input>,
    options: ListOptions & { metadataOnly: true },
  ): AsyncGenerator<MetadataOnly<Read, Input>, void>;
  iterate<Read = KubeObject>(kind: Kind<Read, unknown>, options?: WholeListOptions): AsyncGenerator<Read, void>;

  /**
   * Creates an object, and gives it as the server stored it. An `Eviction` goes to the Pod of its name, and a
   * `TokenRequest` to the ServiceAccount.
   */
  create<Given extends WholeObject>(object: Mixed<Given>, options?: WriteOptions): Promise<ObjectOf<Given>>;
  create<Read = KubeObject, Input = KubeObjectInput>(
    object: WritableObject<Read, Input>,
    options?: WriteOptions,
  ): Promise<Read>;

  /** Replaces an object. If its `resourceVersion` is no longer current, that is a `Conflict`. */
  replace<Given extends WholeObject>(object: Mixed<Given>, options?: WriteOptions): Promise<ObjectOf<Given>>;
  replace<Read = KubeObject, Input = KubeObjectInput>(
    object: WritableObject<Read, Input>,
    options?: WriteOptions,
  ): Promise<Read>;

  /**
   * Patches an object. If the given object has a `uid` and the live one has another, it rejects with a `Conflict`.
   *
   * @example
   * await kube.patch(web, { merge: { spec: { replicas: 3 } } });
   */
  patch(target: Kind<unknown, unknown> | ObjectRef, options: PatchOptions<ScaleInput> & OfScale): Promise<Scale>;
  patch<Read = KubeObject, Input = KubeObjectInput>(
    object: ObjectRef<Read, Input>,
    options: PatchOptions<NoInfer<Input>>,
  ): Promise<Read>;
  patch<Read = KubeObject, Input = KubeObjectInput>(
    kind: Kind<Read, Input>,
    options: PatchOptions<NoInfer<Input>> & Named,
  ): Promise<Read>;
  patch<Read = KubeObject, Input = KubeObjectInput, Given = unknown>(
    target: Given & Kind<Read, Input>,
    options: PatchOptions<NoInfer<WithQuantities<Input>>> & (Given extends ReadonlyInput ? unknown : Named),
  ): Promise<Read>;

  /**
   * Reads an object, has `change` edit it, and writes it back, starting over after a conflict. It refuses a change that
   * the server would ignore: one to `status` needs `{ subresource: 'status' }`. If the given object has a `uid` and the
   * live one has another, it rejects with a `Conflict`.
   */
  update(
    target: Kind<unknown, unknown> | ObjectRef,
    options: UpdateOptions<Draft<Scale, ScaleInput>> & OfScale,
  ): Promise<Scale>;
  update<Read = KubeObject, Input = KubeObjectInput>(
    kind: Kind<Read, Input>,
    options: UpdateOptions<NoInfer<Draft<Read, Input>>> & Named,
  ): Promise<Read>;
  update<Read = KubeObject, Input = KubeObjectInput>(
    object: ObjectRef<Read, Input>,
    options: UpdateOptions<NoInfer<Draft<Read, Input>>>,
  ): Promise<Read>;
  update<Read = KubeObject, Input = KubeObjectInput, Given = unknown>(
    target: KindOrObject<Given, Read, Input>,
    options: UpdateOptions<NoInfer<Draft<Read, Input>>> & (IsBareKind<Given> extends true ? Named : unknown),
  ): Promise<Read>;

  /** Sends a server-side apply: it creates the object or sets the listed fields, which `fieldManager` then owns. */
  serverSideApply<Given extends WholeObject>(
    object: Mixed<Given>,
    options: ServerSideApplyOptions,
  ): Promise<ObjectOf<Given>>;
  serverSideApply<Read = KubeObject, Input = KubeObjectInput>(
    object: Applicable<Read, Input>,
    options: ServerSideApplyOptions,
  ): Promise<Read>;

  /**
   * Deletes one object, and in the background its dependents. A `uid` in the given object is sent as a precondition. It
   * returns the server's reply: the object, as when a finalizer holds it, or else a `Status`.
   */
  delete<Given extends AnyObject>(
    object: Mixed<Given>,
    options?: DeleteOptions & Partial<Named>,
  ): Promise<ObjectOf<Given> | Status>;
  delete<Read = KubeObject>(kind: Kind<Read, unknown>, options: DeleteOptions & Named): Promise<Read | Status>;
  delete<Read = KubeObject>(object: ObjectRef<Read, unknown>, options?: DeleteOptions): Promise<Read | Status>;
  delete<Read = KubeObject, Given = unknown>(
    target: KindOrObject<Given, Read, unknown>,
    ...options: OptionsFor<Given, DeleteOptions>
  ): Promise<Read | Status>;

  /** Deletes the objects of a kind in one namespace that the selectors match, and gives them. */
  deleteCollection<Read = KubeObject>(kind: Kind<Read, unknown>, options?: DeleteCollectionOptions): Promise<Read[]>;

  /** Lists the kinds that the server serves now. Each group's preferred version comes first. */
  discover(options?: CallOptions): Promise<ApiResource[]>;

  /**
   * Finds the resource that serves a kind: its REST mapping. The answer is cached, and discovery is repeated before a
   * kind is reported as unknown.
   */
  resolve(kind: Kind<unknown, unknown>, options?: ResolveOptions): Promise<ApiResource>;

  /** The OpenAPI v3 document of a group version such as `apps/v1`, if the server publishes one. It is cached. */
  openApi(apiVersion: string, options?: OpenApiOptions): Promise<OpenApiDocument | undefined>;

  /** Sends a request for any path. It gives a JSON reply parsed, and any other as text. */
  request<Reply = unknown>(request: RawRequest): Promise<Reply>;

  /**
   * Sends a request with a streaming reply, and yields the bytes as they arrive. The timeout covers only the wait for
   * the headers.
   */
  stream(request: StreamRequest): AsyncGenerator<Uint8Array, void>;

  /**
   * A client on the same connections, with another default namespace, on behalf of another user, or tied to a signal.
   * With `as: undefined` it keeps this client's identity, so a service should use `forUser` for its callers.
   *
   * @example
   * await kube.with({ as: { user: 'jo', groups: ['dev'] } }).list(Secret);
   */
  with(options: DerivedClientOptions): Client;

  /**
   * Ends every call, watch and connection of this client and of all that share its connections through `with`, its
   * parent included. To end one derived client alone, pass `with` a signal. An idle client needs no closing.
   * Closing a client from `forUser` leaves the service's client open.
   */
  close(): void;
}
