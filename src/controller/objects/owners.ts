import type { IsUnion, PartialInput } from '../../client/derived-types.js';
import { KeelsonError } from '../../core/errors.js';
import { qualifiedName, type Typed } from '../../core/kind.js';
import {
  controllerOf,
  type DeepReadonly,
  type InputBase,
  type ObjectBase,
  type OwnerReference,
  type ReadonlyInput,
  type WithQuantities,
} from '../../core/object.js';
import { checkOptions } from '../../core/options.js';

type Owner = DeepReadonly<ObjectBase>;

/** What `ownedBy` and `ownerReference` take. */
export interface OwnerOptions {
  /** Whether this owner is the one that manages the object. By default it is. */
  controller?: boolean | undefined;
}

/** The entry for `ownerReferences` that names an object. As a controller's, it holds up a foreground deletion. */
export function ownerReference(owner: Owner, options: OwnerOptions = {}): OwnerReference {
  checkOptions('an owner reference', options, ['controller']);
  const { controller = true } = options;
  const { apiVersion, kind, metadata } = owner;
  if (!metadata?.uid) throw new KeelsonError('an owner must have been read from the server, which gives it its uid');
  const reference = { apiVersion, kind, name: metadata.name, uid: metadata.uid };
  return controller ? { ...reference, controller, blockOwnerDeletion: true } : reference;
}

/**
 * The fields that a child of a typed kind may have. `Child` alone would be inferred from the argument, and so would
 * take a misspelt field. It stands for a child with no typed kind, and for one that may be of several.
 */
type Checked<Child, Input> = unknown extends Input
  ? Child
  : string extends keyof Input
    ? Child
    : true extends IsUnion<Child>
      ? Child
      : Typed<unknown, Input> & ReadonlyInput & NoInfer<PartialInput<WithQuantities<Input>>>;

/**
 * A copy of `child` that belongs to `owner`, and so is deleted with it. With no namespace, it gets the owner's.
 * Another namespace is an error, since the garbage collector would find no owner there, and so is a second controller.
 * An owner in a namespace cannot own a cluster-wide object, which no one checks: delete that in a finalizer.
 *
 * Applying the copy takes over any object of that name, which is then deleted with `owner`. `create` refuses such an
 * object, and so does a reconcile's `applyChildren`.
 *
 * @example
 * await kube.create(ownedBy(site, job));
 */
export function ownedBy<Child extends ReadonlyInput, Input = unknown>(
  owner: Owner,
  child: Checked<Child, Input>,
  options?: OwnerOptions,
): Child;
/** The same, in code that is generic in the child's kind. */
export function ownedBy<Read, Input extends InputBase>(
  owner: Owner,
  child: Typed<Read, Input> & NoInfer<Input>,
  options?: OwnerOptions,
): Input & Typed<Read, Input>;
export function ownedBy(owner: Owner, child: ReadonlyInput, options: OwnerOptions = {}): ReadonlyInput {
  const reference = ownerReference(owner, options);
  const namespace = child.metadata.namespace || owner.metadata.namespace;
  const refusal = `${qualifiedName(owner)} cannot own ${qualifiedName(child)}`;
  if (namespace !== (owner.metadata.namespace ?? namespace)) {
    throw new KeelsonError(`${refusal}: one is in ${owner.metadata.namespace}, and the other in ${namespace}`);
  }
  const rival = controllerOf(child);
  if (reference.controller === true && rival !== undefined && rival.uid !== reference.uid) {
    throw new KeelsonError(`${refusal}: its controller is the ${rival.kind} ${rival.name}`);
  }
  const others = (child.metadata.ownerReferences ?? []).filter(({ uid }) => uid !== reference.uid);
  const place = namespace === undefined ? {} : { namespace };
  return { ...child, metadata: { ...child.metadata, ...place, ownerReferences: [...others, reference] } };
}
