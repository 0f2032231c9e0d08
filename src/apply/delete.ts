import type { Client } from '../client/client.js';
import { type ApplyInput, checkInput } from '../core/manifest-input.js';
import { checkRunOptions } from './check-options.js';
import type { DeleteManyOptions } from './options.js';
import type { Outcome } from './outcome.js';
import { ApplySet } from './prune/apply-set/apply-set.js';
import { SetLock } from './prune/apply-set/lock.js';
import { candidatesInSet } from './prune/candidates.js';
import { enclosesAnyOf } from './prune/cascade.js';
import { keepAnnotationOf } from './prune/ownership.js';
import { Pruner } from './prune/pruner.js';
import { type DeleterOptions, deleteInOrder } from './run/deleter.js';
import { liveItem, placeItems } from './run/items.js';
import { Run } from './run/run.js';
import { inReverseStages } from './run/stages.js';
import { planWaves } from './waves/plan.js';

/**
 * Deletes a set of objects, in the reverse of the order in which `apply` creates them. An object that has a `uid` is
 * deleted only if the live one has the same. One object's failure does not stop the others; the call then rejects with an `ApplyError`.
 *
 * @example
 * await deleteManifests(kube, await build('overlays/pr-7'), { wait: true });
 */
export async function deleteManifests(
  kube: Client,
  input: ApplyInput,
  options: DeleteManyOptions = {},
): Promise<Outcome<'deleted'>[]> {
  checkRunOptions('deleteManifests', options);
  const given = checkInput(input, options.labelSelector);
  return Run.perform(kube, options, async (run) => {
    const isConfined = options.namespace !== undefined;
    const items = await placeItems(run.kube, given, { isConfined, signal: run.signal });
    for (const item of isConfined ? items.filter(({ target }) => target.metadata.namespace === undefined) : []) {
      run.warn(item, 'it is deleted although a namespace was named, since its kind is cluster-scoped');
    }
    const batches = options.order === 'waves' ? planWaves(items).map((batch) => batch.items) : [items];
    for (const batch of batches.toReversed()) {
      const groups = options.order === 'file' ? [batch] : inReverseStages(batch);
      if (!run.hasFailed) await deleteInOrder(run, groups, { ...options, action: 'deleted' });
    }
  });
}

/**
 * Deletes the members of an ApplySet, and then its parent, so that a call which fails can be made again.
 * It spares what pruning would spare, and does nothing if there is no such set.
 *
 * @example
 * await deleteApplySet(kube, 'shop');
 */
export async function deleteApplySet(
  kube: Client,
  applySet: string,
  options: Omit<DeleteManyOptions, 'labelSelector' | 'order'> = {},
): Promise<Outcome<'deleted'>[]> {
  checkRunOptions('deleteApplySet', options);
  return Run.perform(kube, options, async (run) => {
    const set = await ApplySet.open(run.kube, applySet, run.signal);
    if (set.live === undefined) {
      // The read fails with the server's own NotFound error.
      if (options.ignoreNotFound === false) await run.kube.get(set.parent, { signal: run.signal });
      return;
    }
    const deletion = { ...options, action: 'deleted', ignoreNotFound: true } as const;
    if (options.dryRun) return deleteMembersAndParent(run, set, deletion, undefined);
    const nothing = { kinds: [], namespaces: [], managers: [] };
    await SetLock.during(run, set, nothing, (lock) => deleteMembersAndParent(run, set, deletion, lock));
  });
}

async function deleteMembersAndParent(
  run: Run<'deleted'>,
  set: ApplySet,
  deletion: DeleterOptions<'deleted'>,
  lock: SetLock | undefined,
): Promise<void> {
  if (set.live === undefined) return;
  const parent = liveItem(set.live);
  const candidates = await candidatesInSet(run, set, set.record);
  if (run.hasFailed) return;
  const mayDelete = lock && ((): Promise<boolean> => lock.confirm('prune'));
  const pruner = new Pruner(run, {
    candidates,
    identity: { set, fieldManager: undefined },
    kept: [],
    deletion,
    mayDelete,
  });
  const holdsParent = enclosesAnyOf([set.parent]);
  await pruner.delete(candidates.found.filter((member) => !holdsParent(member)));
  if (pruner.deleter.mustWait) await lock?.pause();
  await pruner.deleter.awaitGone();
  if (run.hasFailed || (await lock?.resume('prune')) === false) return;

  if (candidates.unseen.length > 0) return run.warn(parent, 'it is not deleted, since it may still have members');
  const keep = keepAnnotationOf(parent.target);
  if (keep !== undefined) return run.warn(parent, `it is not deleted, since it has the annotation ${keep}`);
  // The parent's Namespace goes first: if the call ended with the parent gone, no later call would find that Namespace.
  await pruner.delete(candidates.found.filter(holdsParent));
  await pruner.deleter.awaitGone();
  // The parent may have gone with its Namespace, and then the lock cannot be renewed.
  run.writeGate = undefined;
  if (!run.hasFailed) await deleteInOrder(run, [[parent]], deletion);
}
