import type { Kind } from '../../core/kind.js';

type Named = Kind<unknown, unknown> & {
  readonly metadata: { readonly name?: string | undefined; readonly namespace?: string | undefined };
};

/** What `keep` gives. */
export interface KeptChild<Kept = Named> {
  readonly kept: Kept;
}

/**
 * Tells `applyChildren` to leave a child as it is. The child is neither written nor pruned, and if it is gone it stays gone.
 *
 * @example
 * await applyChildren([...children(Job).map(keep), isDue && jobFor(backup)]);
 */
export function keep<Kept extends Named>(child: Kept): KeptChild<Kept> {
  return { kept: child };
}

export function isKept(child: object): child is KeptChild {
  return 'kept' in child && !('kind' in child);
}
