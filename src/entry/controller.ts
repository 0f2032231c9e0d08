export { setCondition } from '../controller/objects/set-condition.js';
export { type Condition, type ConditionInput, findCondition, withCondition } from '../status/conditions.js';
export type { EndpointOptions } from '../endpoints/endpoints.js';
export {
  isLeaseLostError,
  isNotOwnedError,
  isTerminalError,
  LeaseLostError,
  NotOwnedError,
  TerminalError,
} from '../controller/errors.js';
export { type EventFields, type EventOptions, recordEvent } from '../controller/objects/events.js';
export { generationChanged } from '../controller/filters.js';
export {
  addFinalizer,
  type FinalizerOptions,
  hasFinalizer,
  removeFinalizer,
} from '../controller/objects/finalizers.js';
export type { LeaseOptions } from '../controller/lease/lease-terms.js';
export type {
  ControllerCache,
  CacheOptions,
  ControllerOptions,
  ControllerSpec,
  ErrorSource,
  Reconcile,
  ReconcileContext,
  ReconcileResult,
  Running,
  RunControllersOptions,
  Watched,
} from '../controller/options.js';
export { ownedBy, type OwnerOptions, ownerReference } from '../controller/objects/owners.js';
export { controllerOf } from '../core/object.js';
export {
  type DefinedController,
  defineController,
  runController,
  runControllers,
} from '../controller/run-controller.js';
export { withLease, type WithLeaseOptions } from '../controller/lease/with-lease.js';
export type {
  ControllerDefinition,
  ControllerRule,
  OwnedKind,
  ReferencedKind,
  RelatedKind,
  WatchedKind,
} from '../controller/definition.js';
export type {
  ApplyChildrenOptions,
  Child,
  LiveChild,
  ManagedContext,
  ManagedReconcile,
  StatusFields,
  StatusWriter,
} from '../controller/reconcile/context.js';
export { keep, type KeptChild } from '../controller/reconcile/keep.js';
export { type Reconciled, reconcileOnce } from '../controller/reconcile-once.js';
