import type { Client } from '../client/client.js';
import { ApplySet } from './apply-set.js';
import { type ApplyInput, checkInput } from './input.js';
import { liveItem, placeItems } from './items.js';
import { checkRunOptions } from './check-options.js';
import type { DeleteManyOptions } from './options.js';
import type { Outcome } from './outcome.js';
import { holderTest, membersOf } from './prunable.js';
import { remove } from './remove.js';
import { Run } from './run.js';
import { inReverseStages } from './stages.js';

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
    await remove(run, options.order === 'file' ? [items] : inReverseStages(items), { ...options, action: 'deleted' });
  });
}

/**
 * Deletes the members of an ApplySet, and then its parent, so that a call which fails can be made again.
 * It does nothing if there is no such set.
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
    const removal = { ...options, action: 'deleted' } as const;
    const set = await ApplySet.open(run.kube, applySet, run.signal);
    if (set.live === undefined) {
      // It must be the server that says so, in its own words.
      if (options.ignoreNotFound === false) await run.kube.get(set.parent, { signal: run.signal });
      return;
    }
    const members = await membersOf(run, set, set.widenedBy([]));
    const holdsParent = holderTest([set.parent]);
    const rounds = [
      inReverseStages(members.filter((member) => !holdsParent(member)).map(liveItem)),
      // Were the parent to go before its Namespace, a call that ended in between would leave that behind for good.
      members.filter(holdsParent).map((holder) => [liveItem(holder)]),
      [[liveItem(set.live)]],
    ];
    for (const groups of rounds) if (!run.hasFailed) await remove(run, groups, { ...removal, ignoreNotFound: true });
  });
}
