import { KeelsonError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import {
  controllerOf,
  type DeepReadonly,
  type ObjectBase,
  type OwnerReference,
  type ReadonlyInput,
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
export function ownedBy<Child extends ReadonlyInput>(owner: Owner, child: Child, options: OwnerOptions = {}): Child {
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
