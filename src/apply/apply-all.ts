// The course of an apply, and of a diff: the objects, then the wait, then the pruning.
import type { Client } from '../client/client.js';
import { type ApplierOptions, ObjectApplier } from './apply-object.js';
import { ApplySet } from './apply-set.js';
import { awaitReady } from './await-ready.js';
import { awaitDefinition, isDefinition } from './definitions.js';
import { type ApplyInput, checkInput } from './input.js';
import { isNamespace, type Item, placeItems } from './items.js';
import { timeoutOf } from './options.js';
import type { ApplyAction, Outcome } from './outcome.js';
import { pruneOthers } from './prune.js';
import { Run } from './run.js';
import { inStages } from './stages.js';

export async function applyAll(kube: Client, input: ApplyInput, options: ApplierOptions): Promise<Outcome[]> {
  const { applySet, namespace, labelSelector, dryRun, wait, prune } = options;
  const given = checkInput(input, labelSelector);
  return Run.perform<ApplyAction>(kube, options, async (run) => {
    if (given.length === 0) return;
    const isConfined = namespace !== undefined && applySet === undefined;
    const placed = await placeItems(run.kube, given, { isConfined, signal: run.signal });
    const set = applySet === undefined ? undefined : await ApplySet.open(run.kube, applySet, run.signal);
    const items = set === undefined ? placed : placed.map((item) => set.asMember(item));
    if (set !== undefined && namespace === undefined) warnOfDistantParent(run, set, items);

    const applied = await applyItems(run, items, set, options);
    if (wait && !dryRun && !run.hasFailed) await awaitReady(run, applied, timeoutOf(wait));
    if (!prune || run.hasFailed) return;
    const whole = labelSelector === undefined ? [] : checkInput(input, undefined).map(({ object }) => object);
    await pruneOthers(run, { applied, whole, set }, options);
  });
}

/** Two apps that use one name for their sets, and leave them in the same default namespace, would prune each other. */
function warnOfDistantParent(run: Run<ApplyAction>, { parent }: ApplySet, items: readonly Item[]): void {
  const home = parent.metadata.namespace;
  if (home === undefined || items.some(({ target }) => target.metadata.namespace === home)) return;
  const problem = `this ApplySet is kept in the namespace "${home}", away from all its members; name a namespace for it`;
  run.warn({ object: parent, source: undefined }, problem);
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
  const recorded = options.dryRun ? undefined : set;
  await recorded?.widen(items, signal);

  const rest = items.filter((item) => !early.includes(item));
  const others = await run.each(options.order === 'file' ? [rest] : inStages(rest), applyItem);
  // A namespace that this user may not enter would otherwise fail every later prune.
  if (run.hasFailed)
    await recorded?.retract(
      items.filter((item) => !applier.wasShutOut(item)),
      signal,
    );
  return new Map([...applied, ...others]);
}
