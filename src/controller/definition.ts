import type { Kind } from '../core/kind.js';
import type { DeepReadonly, KubeObject } from '../core/object.js';
import type { KeyOrObject } from '../watch/informer/indexer.js';
import type { CachedEvent } from '../watch/informer/types.js';
import type { ControllerSpec, Watched } from './options.js';
import type { ManagedReconcile } from './reconcile/context.js';

/** A kind that a controller uses beside its own. */
export interface RelatedKind<Read = unknown> {
  kind: Kind<Read, unknown>;
  /** Lets the controller start though the kind is not installed. It is watched as soon as it is. */
  optional?: boolean | undefined;
}

/** The long form of an item of `owns`. */
export interface OwnedKind<Read = KubeObject> extends RelatedKind<Read> {
  /** Says whether a change to an object of this kind is a cause to reconcile; see `generationChanged`. */
  filter?: ((event: CachedEvent<NoInfer<DeepReadonly<Read>>>) => boolean) | undefined;
}

/** An item of `watches`. */
export interface WatchedKind<Read = KubeObject> extends Watched<Read>, OwnedKind<Read> {}

type Reference = string | KeyOrObject | null | undefined;

/** An item of `references`: a kind whose objects the controller's own objects name. */
export interface ReferencedKind<Referrer = KubeObject> extends RelatedKind {
  /** Gives a name, a `{ name, namespace }`, several or none. The namespace is by default the referrer's. */
  names: (object: DeepReadonly<Referrer>) => Reference | readonly Reference[];
}

/** An RBAC rule, as a Role holds it. */
export interface ControllerRule {
  apiGroups?: readonly string[] | undefined;
  resources?: readonly string[] | undefined;
  resourceNames?: readonly string[] | undefined;
  nonResourceURLs?: readonly string[] | undefined;
  verbs: readonly string[];
}

/** One reconcile loop, with every option. Any `ControllerSpec` is one. */
export interface ControllerDefinition<
  Read = KubeObject,
  Others extends readonly unknown[] = readonly KubeObject[],
  Owned extends readonly unknown[] = readonly KubeObject[],
> extends Omit<ControllerSpec<Read>, 'for' | 'reconcile' | 'owns' | 'watches' | 'finalizer'> {
  /** The kind to reconcile. */
  for: Kind<Read, unknown>;
  /** Makes the cluster match one object. It is not called once the object's deletion has begun; see `finalizer`. */
  reconcile: ManagedReconcile<NoInfer<Read>>;
  /** The kinds that `applyChildren` may apply and prune. A change to such an object reconciles its owners. */
  owns?: { [Index in keyof Owned]: Kind<unknown, unknown> | OwnedKind<Owned[Index]> } | undefined;
  /** Other kinds, each with a function that says which objects a change concerns. */
  watches?: { [Index in keyof Others]: WatchedKind<Others[Index]> } | undefined;
  /**
   * The objects that each object names. A change to one reconciles those that name it, and `cache` can read them.
   *
   * @example
   * references: [{ kind: Secret, names: (site) => site.spec.secretName }]
   */
  references?: readonly ReferencedKind<NoInfer<Read>>[] | undefined;
  /**
   * Adds this finalizer before an object's first reconcile. When the object is deleted, `cleanup` runs in place of
   * `reconcile`, and the finalizer goes once it has ended with no error and no `requeueAfterMs`. It may run twice.
   */
  finalizer?: { name: string; cleanup: ManagedReconcile<NoInfer<Read>> } | undefined;
  /** The type of a condition, such as `Ready`, to set to `False` with the error's message when a run throws. */
  failureCondition?: string | undefined;
  /** The namespaces to work in, which are the only ones where it needs rights. By default those of the whole run. */
  namespaces?: readonly string[] | undefined;
  /** The rights that the reconcile's own calls need, for generated RBAC. A running controller does not read them. */
  rules?: readonly ControllerRule[] | undefined;
}

export const DEFAULT_RECONCILE_TIMEOUT_MS = 120_000;

/** The items of `owns`, each in its long form. */
export function ownedKindsOf({ owns = [] }: Pick<ControllerDefinition, 'owns'>): OwnedKind[] {
  return owns.map((item) => (isLongForm(item) ? item : { kind: item as Kind }));
}

/** The items of `owns`, `watches` and `references`. */
export function relatedKindsOf(spec: ControllerDefinition): RelatedKind[] {
  return [...ownedKindsOf(spec), ...(spec.watches ?? []), ...(spec.references ?? [])];
}

/** The `kind` of a kind is a string, and that of the long form is a kind. */
function isLongForm(item: Kind<unknown, unknown> | OwnedKind): item is OwnedKind {
  return typeof item?.kind === 'object' || typeof item?.kind === 'function';
}

export function nameOfController(spec: ControllerDefinition): string {
  return spec.name ?? spec.for.kind.toLowerCase();
}
