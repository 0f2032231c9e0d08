export type { ApiResource, Applicable, Client, ObjectList, ObjectRef, WritableObject } from '../client/client.js';
export { copyOf } from '../client/copy-of.js';
export { createClient } from '../client/create-client.js';
export type {
  Directives,
  Draft,
  MergeFields,
  MergePatch,
  MetadataOnly,
  PartialFields,
  PartialInput,
  StrategicFields,
  StrategicPatch,
} from '../client/derived-types.js';
export { forUser, type UserOptions } from '../client/for-user.js';
export { type ListPage, listPage, type ListPageOptions } from '../client/list-page.js';
export type {
  CallOptions,
  ClientOptions,
  DeleteCollectionOptions,
  DeleteOptions,
  DerivedClientOptions,
  ListOptions,
  Named,
  ObjectOptions,
  OpenApiOptions,
  OfScale,
  Patch,
  PatchOptions,
  RawRequest,
  ResolveOptions,
  SelectOptions,
  ServerSideApplyOptions,
  StreamRequest,
  UpdateOptions,
  WriteOptions,
} from '../client/options.js';
export type { ObservedReply, ObservedRequest, RequestHook } from '../client/requests/request-hook.js';
export { currentContext } from '../config/kubeconfig/current-context.js';
export { listContexts } from '../config/kubeconfig/list-contexts.js';
export type {
  AccessOptions,
  ConfigOverrides,
  ContextInfo,
  Identity,
  KubeconfigData,
  KubeconfigOptions,
} from '../config/options.js';
export type { Json, JsonObject } from '../core/json/data.js';
export {
  ApiError,
  ConfigError,
  isApiError,
  isConfigError,
  isKeelsonError,
  isManifestError,
  isNetworkError,
  isObjectFailedError,
  isTimeoutError,
  isUnknownKindError,
  KeelsonError,
  ManifestError,
  NetworkError,
  ObjectFailedError,
  type Status,
  type StatusReason,
  TimeoutError,
  UnknownKindError,
} from '../core/errors.js';
export type { EmbeddedMeta, OpenEnum, TimeInput } from '../core/generated.js';
export {
  type DefinedInput,
  type DefinedKind,
  type DefinedObject,
  defineKind,
  generatedKind,
  isKind,
  type Kind,
  type ObjectOf,
  type Typed,
} from '../core/kind.js';
export type {
  DeepReadonly,
  GivenFields,
  InputBase,
  KubeObject,
  KubeObjectInput,
  ManagedFieldsEntry,
  Manifests,
  ObjectBase,
  ObjectMeta,
  ObjectMetaInput,
  OwnerReference,
  ReadonlyFields,
  UntypedFields,
  WithQuantities,
} from '../core/object.js';
export { parseJson } from '../core/json/parse-json.js';
export { parseSelector, type Requirement } from '../core/selectors/parse-selector.js';
export { parseQuantity, type Quantity, type QuantityLike } from '../core/quantity.js';
export { formatSelector, type LabelSelector, matchesSelector, type Selector } from '../core/selectors/selector.js';
export type { SourceLocation, Warning } from '../core/source.js';
export { stringifyJson, type StringifyJsonOptions } from '../core/json/stringify-json.js';
export { isLeaseLostError, LeaseLostError } from '../controller/errors.js';
export { ApplyError, isApplyError } from '../apply/outcome.js';
export type { CachedEvent, Informer, InformerOptions, InformerState } from '../watch/informer/types.js';
export { informer, type Shaping, type Transformed } from '../watch/informer/informer.js';
export type { WatchEvent, WatchOptions } from '../watch/options.js';
export { type Health, healthOf } from '../status/health/health-of.js';
export { type NotReady, whyNotReady } from '../status/readiness.js';
export type { CacheFilter, Indexes, ObjectKey, KeyOrObject } from '../watch/informer/indexer.js';
export type { WaitTest } from '../watch/wait/goals.js';
export { waitFor, type WaitOptions, type WaitSelection } from '../watch/wait/wait-for.js';
export { watch } from '../watch/watch.js';
