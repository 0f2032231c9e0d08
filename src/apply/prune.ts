import type { KubeObjectInput } from '../core/object.js';
import type { ApplierOptions } from './apply-object.js';
import { type ApplySet, extentOf } from './apply-set.js';
import { identityOf, type Item, liveItem } from './items.js';
import type { ApplyAction, Outcome } from './outcome.js';
import { appliedBefore, holderTest, membersOf } from './prunable.js';
import { remove } from './remove.js';
import type { Run } from './run.js';
import { inReverseStages } from './stages.js';

interface Applied {
  applied: Map<Item, Outcome>;
  /** The input before a selector left anything out. */
  whole: readonly KubeObjectInput[];
  set: ApplySet | undefined;
}

/** Deletes what was applied before, and not now. */
export async function pruneOthers(
  run: Run<ApplyAction>,
  { applied, whole, set }: Applied,
  options: ApplierOptions,
): Promise<void> {
  const items = [...applied.keys()];
  const kept = items.map(({ target }) => target);
  const namespaces = options.namespace === undefined ? extentOf(kept).namespaces : [options.namespace];
  const found = await (set === undefined
    ? appliedBefore(run, namespaces, options)
    : membersOf(run, set, set.widenedBy(items)));
  if (run.hasFailed) return;

  // The uid tells an object that two groups serve, and the name one that was made anew since it was applied.
  const keys = new Set([...kept.map(identityOf), ...[...applied.values()].map(({ object }) => object.metadata.uid)]);
  const isHolder = holderTest([...kept, ...(set === undefined ? whole : [set.parent])]);
  const unwanted = found.filter((object) => !keys.has(identityOf(object)) && !keys.has(object.metadata.uid));
  const spared = unwanted.filter(isHolder);
  for (const object of spared) run.warn(liveItem(object), 'it is not pruned, since objects that stay would go with it');

  const doomed = unwanted.filter((object) => !isHolder(object)).map(liveItem);
  // A diff must not need the right to delete.
  const dryRun = options.diff === undefined ? options.dryRun : 'client';
  await remove<ApplyAction>(run, inReverseStages(doomed), { ...options.deletion, action: 'pruned', dryRun });
  if (!dryRun && !run.hasFailed) await set?.narrow(extentOf([...kept, ...spared]), run.signal);
}
