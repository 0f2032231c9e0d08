import type { Client } from '../client/client.js';
import { checkRunOptions } from './check-options.js';
import type { DeleteManyOptions } from './options.js';
import type { Outcome } from './outcome.js';
import { ApplySet } from './prune/apply-set/apply-set.js';
import { Hold } from './prune/apply-set/hold.js';
import { enclosesAnyOf } from './prune/collateral.js';
import { keepAnnotationOf } from './prune/ownership.js';
import { surveySet } from './prune/survey.js';
import { Sweep } from './prune/sweep.js';
import { type Removal, remove } from './run/deleter.js';
import { type ApplyInput, checkInput } from './run/input.js';
import { liveItem, placeItems } from './run/items.js';
import { Run } from './run/run.js';
import { inReverseStages } from './run/stages.js';

/**
 * Deletes a set of objects, in the reverse of the order in which `apply` creates them. One that has a `uid` spares a
 * namesake. One object's failure does not stop the others; the call then rejects with an `ApplyError`.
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
    await remove(run, options.order === 'file' ? [items] : inReverseStages(items), { ...options, action: 'deleted' });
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
      // It must be the server that says so, in its own words.
      if (options.ignoreNotFound === false) await run.kube.get(set.parent, { signal: run.signal });
      return;
    }
    const removal = { ...options, action: 'deleted', ignoreNotFound: true } as const;
    if (options.dryRun) return deleteMembersAndParent(run, set, removal, undefined);
    const nothing = { kinds: [], namespaces: [], managers: [] };
    await Hold.during(run, set, nothing, (hold) => deleteMembersAndParent(run, set, removal, hold));
  });
}

async function deleteMembersAndParent(
  run: Run<'deleted'>,
  set: ApplySet,
  removal: Removal<'deleted'>,
  hold: Hold | undefined,
): Promise<void> {
  if (set.live === undefined) return;
  const parent = liveItem(set.live);
  const survey = await surveySet(run, set, set.record);
  if (run.hasFailed) return;
  const mayDelete = hold && ((): Promise<boolean> => hold.confirm('prune'));
  const sweep = new Sweep(run, {
    survey,
    pruner: { set, fieldManager: undefined },
    kept: [],
    removal,
    mayDelete,
  });
  const holdsParent = enclosesAnyOf([set.parent]);
  await sweep.delete(survey.found.filter((member) => !holdsParent(member)));
  if (sweep.remover.mustWait) await hold?.pause();
  await sweep.remover.awaitGone();
  if (run.hasFailed || (await hold?.resume('prune')) === false) return;

  if (survey.unseen.length > 0) return run.warn(parent, 'it is not deleted, since it may still have members');
  const keep = keepAnnotationOf(parent.target);
  if (keep !== undefined) return run.warn(parent, `it is not deleted, since it has the annotation ${keep}`);
  // Were the parent to go before its Namespace, a call that ended in between would leave that behind for good.
  await sweep.delete(survey.found.filter(holdsParent));
  await sweep.remover.awaitGone();
  // A parent that has gone with its Namespace has no mark to renew.
  run.writeGate = undefined;
  if (!run.hasFailed) await remove(run, [[parent]], removal);
}
