import { appliedBy } from '../../apply/managed-fields.js';
import { keepAnnotationOf } from '../../apply/prune/ownership.js';
import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import { isApiError, isUnknownKindError } from '../../core/errors.js';
import type { KubeObject } from '../../core/object.js';
import type { KindCache } from '../cache/kind-cache.js';
import { BY_CONTROLLER, type Cached } from '../cache/plan.js';
import { childKeyOf, type ChildRef, contentDigestOf, isChildOf, type Parent, refOf } from './apply-child.js';

/**
 * Deletes the children that `applyChildren` once applied, and that are not `wanted` now. The cache and the controller's
 * memory only name candidates: each is judged as the server has it, and deleted on condition that it has not changed.
 *
 * `spared` holds the versions at which candidates were read and left alone. Without it, a cache that lacks
 * `managedFields` would cost a read for each hand-made child in each run.
 */
export async function pruneChildren(
  parent: Parent,
  owned: readonly KindCache[],
  wanted: ReadonlySet<string>,
  spared: Map<string, string>,
): Promise<void> {
  const candidates = new Map<string, ChildRef>();
  for (const [key, { ref }] of parent.known) if (!wanted.has(key)) candidates.set(key, ref);
  const cached = new Map(
    owned
      .flatMap((cache) => cache.byIndex(BY_CONTROLLER, parent.owner.metadata.uid))
      .map((each) => [childKeyOf(each), each]),
  );
  for (const [key, child] of cached) {
    if (wanted.has(key) || spared.get(key) === child.metadata.resourceVersion) continue;
    if (child.metadata.managedFields === undefined || isPrunable(parent, child)) candidates.set(key, refOf(child));
  }
  for (const key of spared.keys()) if (!cached.has(key)) spared.delete(key);
  if (candidates.size === 0 || !(await isOwnerUnchanged(parent))) return;

  for (const [key, ref] of candidates) {
    const left = await pruneChild(parent, ref);
    if (left !== undefined) spared.set(key, left.metadata.resourceVersion);
    // A kept child that the cache does not show stays known, so that it is pruned if its annotation goes.
    if (left === undefined || cached.has(key) || !wasApplied(parent, left)) parent.known.delete(key);
  }
}

/** A run that saw an outdated spec may lack a child that the current one asks for. The change brings another run. */
async function isOwnerUnchanged({ kube, signal, owner }: Parent): Promise<boolean> {
  const live = await kube.find(owner as KubeObject, { signal });
  const { uid, generation } = owner.metadata;
  if (live?.metadata.uid !== uid || live.metadata.deletionTimestamp !== undefined) return false;
  // Kinds such as ConfigMap and Namespace have no generation.
  return generation === undefined
    ? contentDigestOf(live) === contentDigestOf(owner)
    : live.metadata.generation === generation;
}

/** Gives the object if it was left alone. */
async function pruneChild(parent: Parent, ref: ChildRef): Promise<KubeObject | undefined> {
  const { kube, signal } = parent;
  try {
    return await retryOnConflict<KubeObject | undefined>(signal, async () => {
      const live = await kube.get(ref, { signal });
      if (!isPrunable(parent, live)) return () => live;
      return () => kube.delete(live, { resourceVersion: live.metadata.resourceVersion, signal }).then(() => undefined);
    });
  } catch (error) {
    if (isApiError(error, 'NotFound') || isUnknownKindError(error)) return undefined;
    throw error;
  }
}

/** Labels and annotations can be copied to another object, but an entry in `managedFields` cannot. */
function wasApplied({ owner, fieldManager }: Parent, object: Cached): boolean {
  return isChildOf(owner, object) && appliedBy(object as KubeObject, fieldManager) !== undefined;
}

function isPrunable(parent: Parent, object: Cached): boolean {
  const isKept = keepAnnotationOf(object as KubeObject) !== undefined;
  return wasApplied(parent, object) && !isKept && object.metadata.deletionTimestamp === undefined;
}
