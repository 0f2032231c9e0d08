import type { Client } from '../client/client.js';
import { type ApplierOptions, ObjectApplier } from './apply-object.js';
import { ApplySet, extentOf } from './apply-set.js';
import { awaitReady } from './await-ready.js';
import { awaitDefinition, isDefinition } from './definitions.js';
import { type ApplyInput, checkInput } from './input.js';
import { identityOf, isNamespace, type Item, liveItem, placeItems } from './items.js';
import { type ApplyOptions, checkRunOptions, timeoutOf } from './options.js';
import type { ApplyAction, Outcome } from './outcome.js';
import { appliedBefore, holderTest, membersOf } from './prunable.js';
import { remove } from './remove.js';
import { Run } from './run.js';
import { inReverseStages, inStages } from './stages.js';

/**
 * Makes the cluster hold these objects, as `kubectl apply` does: it creates them, or patches in what changed since the
 * last apply and keeps what others wrote. Definitions and Namespaces go first, and webhooks last.
 *
 * One object's failure does not stop the others, but nothing is then waited for or pruned, and the call rejects with an
 * `ApplyError` that lists both. Empty input prunes nothing either.
 *
 * @example
 * const outcomes = await apply(kube, await build('overlays/prod'), { applySet: 'shop', prune: true, wait: true });
 */
export async function apply(kube: Client, input: ApplyInput, options: ApplyOptions = {}): Promise<Outcome[]> {
  checkRunOptions('apply', options);
  return applyAll(kube, input, options);
}

export async function applyAll(kube: Client, input: ApplyInput, options: ApplierOptions): Promise<Outcome[]> {
  const { applySet, namespace, dryRun, wait, prune } = options;
  const given = checkInput(input, options.labelSelector);
  return Run.perform<ApplyAction>(kube, options, async (run) => {
    if (given.length === 0) return;
    const isConfined = namespace !== undefined && applySet === undefined;
    const placed = await placeItems(run.kube, given, { isConfined, signal: run.signal });
    const set = applySet === undefined ? undefined : await ApplySet.open(run.kube, applySet, run.signal);
    const items = set === undefined ? placed : placed.map((item) => set.asMember(item));

    const applied = await applyItems(run, items, set, options);
    if (wait && !dryRun && !run.hasFailed) await awaitReady(run, applied, timeoutOf(wait));
    if (prune && !run.hasFailed) await pruneOthers(run, applied, set, options);
  });
}

async function applyItems(
  run: Run<ApplyAction>,
  items: readonly Item[],
  set: ApplySet | undefined,
  options: ApplierOptions,
): Promise<Map<Item, Outcome>> {
  const { kube, signal } = run;
  const applier = new ObjectApplier(run, items, options);
  const applyItem = async (item: Item): Promise<Outcome> => {
    const outcome = await applier.apply(item);
    if (isDefinition(item.target) && !options.dryRun) await awaitDefinition(kube, outcome.object, signal);
    return outcome;
  };

  // The parent tells of every member before that exists, so that none is lost if the run ends early. Only the
  // Namespace that is to hold a new parent must come before it.
  const home = set?.live === undefined ? set?.parent.metadata.namespace : undefined;
  const early = items.filter(({ target }) => isNamespace(target) && target.metadata.name === home);
  const applied = await run.each([early], applyItem);
  if (run.hasFailed) return applied;
  if (set !== undefined && !options.dryRun) {
    await set.record(set.widenedBy(items.filter(({ kindIs }) => kindIs !== 'unknown')), { signal });
  }
  const rest = items.filter((item) => !early.includes(item));
  return new Map([...applied, ...(await run.each(options.order === 'file' ? [rest] : inStages(rest), applyItem))]);
}

async function pruneOthers(
  run: Run<ApplyAction>,
  applied: Map<Item, Outcome>,
  set: ApplySet | undefined,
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
  const isHolder = holderTest(set === undefined ? kept : [...kept, set.parent]);
  const unwanted = found.filter((object) => !keys.has(identityOf(object)) && !keys.has(object.metadata.uid));
  const spared = unwanted.filter(isHolder);
  for (const object of spared) run.warn(liveItem(object), 'it is not pruned, since objects that stay would go with it');

  const doomed = unwanted.filter((object) => !isHolder(object)).map(liveItem);
  // A diff must not need the right to delete.
  const dryRun = options.onCompared === undefined ? options.dryRun : 'client';
  await remove<ApplyAction>(run, inReverseStages(doomed), { ...options.deletion, action: 'pruned', dryRun });
  if (!dryRun && !run.hasFailed) await set?.record(extentOf([...kept, ...spared]), { signal: run.signal });
}
