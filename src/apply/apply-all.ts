// The steps of an apply, and of a diff: write the objects stage by stage, wait for them, and prune.
import type { Client } from '../client/client.js';
import { type ApplyInput, checkInput } from '../core/manifest-input.js';
import type { KubeObjectInput, Manifests } from '../core/object.js';
import { isCrd } from '../schema/crd.js';
import { waitUntilServed } from './crds.js';
import { timeoutOf } from './options.js';
import type { ApplyAction, Outcome } from './outcome.js';
import { ApplySet } from './prune/apply-set/apply-set.js';
import { type Addition, SetLock } from './prune/apply-set/lock.js';
import { tryAsNoOp } from './prune/apply-set/no-op.js';
import { scopeOf, unionOf } from './prune/apply-set/scope.js';
import { managersToRecord } from './prune/ownership.js';
import { pruneOthers } from './prune/prune.js';
import type { Applied, ApplierOptions } from './run/applied.js';
import { awaitReady } from './run/await-ready.js';
import { identityOf, isNamespace, type Item, placeItems } from './run/items.js';
import { ObjectApplier } from './run/object-applier.js';
import { Run } from './run/run.js';
import { inStages } from './run/stages.js';

export async function applyAll(kube: Client, input: ApplyInput, options: ApplierOptions): Promise<Outcome[]> {
  const { applySet, namespace, labelSelector, prune } = options;
  const given = checkInput(input, labelSelector);
  return Run.perform<ApplyAction>(kube, options, async (run) => {
    if (given.length === 0) return;
    for (const source of prune ? ((input as Partial<Manifests>).emptySources ?? []) : []) {
      options.onWarning?.(`${source}: it holds no objects, so whatever it used to hold is pruned`);
    }
    const isConfined = namespace !== undefined && applySet === undefined;
    const placed = await placeItems(run.kube, given, { isConfined, signal: run.signal });
    if (options.check === true) {
      await (await import('./check/check-first.js')).checkFirst(run, placed, options);
      if (run.hasFailed) return;
    }
    const set = applySet === undefined ? undefined : await ApplySet.open(run.kube, applySet, run.signal);
    const items = set === undefined ? placed : placed.map((item) => set.asMember(item));
    if (set !== undefined) warnOfParent(run, set, items, namespace);

    const all = prune && labelSelector !== undefined ? checkInput(input, undefined) : [];
    const whole = (await placeItems(run.kube, all, { isConfined: false, signal: run.signal })).map(
      ({ target }) => target,
    );
    const steps = new ApplySteps(run, items, { set, whole }, options);
    await (set === undefined || options.dryRun ? steps.runSteps(items, undefined) : steps.runWithLock(set));
  });
}

function warnOfParent(run: Run<ApplyAction>, set: ApplySet, items: readonly Item[], named: string | undefined): void {
  for (const item of items.filter(({ target }) => set.isParent(target))) {
    run.warn(item, 'it is also the parent of this ApplySet, so it is never pruned; give one of them another name');
  }
  // Two apps that use one name for their sets, and leave them in the same default namespace, would prune each other.
  const home = set.parent.metadata.namespace;
  if (named !== undefined || home === undefined) return;
  if (items.some(({ target }) => target.metadata.namespace === home)) return;
  const problem = `this ApplySet is kept in the namespace "${home}", away from all its members; name a namespace for it`;
  run.warn({ object: set.parent, source: undefined }, problem);
}

interface Setting {
  set: ApplySet | undefined;
  /** The input before a selector left anything out. */
  whole: readonly KubeObjectInput[];
}

class ApplySteps {
  readonly #run: Run<ApplyAction>;
  readonly #items: readonly Item[];
  readonly #setting: Setting;
  readonly #options: ApplierOptions;
  readonly #applier: ObjectApplier;
  readonly #applied = new Map<Item, Applied>();

  constructor(run: Run<ApplyAction>, items: readonly Item[], setting: Setting, options: ApplierOptions) {
    this.#run = run;
    this.#items = items;
    this.#setting = setting;
    this.#options = options;
    this.#applier = new ObjectApplier(run, items, options);
  }

  /** The parent records each member's kind and namespace before the member is written, so a run that dies loses none. */
  async runWithLock(set: ApplySet): Promise<void> {
    const addition = this.#additionFor(this.#items);
    const idle = await tryAsNoOp(this.#run, this.#items, { set, addition }, this.#options);
    if (idle !== undefined) {
      for (const warning of idle.warnings) this.#options.onWarning?.(warning);
      return this.#applyEach(this.#items, (item) => Promise.resolve(idle.applied.get(item)));
    }

    // Only the Namespace that is to hold a new parent must come before it.
    const home = set.live === undefined ? set.parent.metadata.namespace : undefined;
    const early = this.#items.filter(({ target }) => isNamespace(target) && target.metadata.name === home);
    await this.#applyEach(early, (item) => this.#applier.apply(item));
    if (this.#run.hasFailed) return;
    const rest = this.#items.filter((item) => !early.includes(item));
    await SetLock.during(this.#run, set, addition, (lock) => this.runSteps(rest, lock));
  }

  async runSteps(items: readonly Item[], lock: SetLock | undefined): Promise<void> {
    const run = this.#run;
    const { wait, dryRun, prune, onWarning } = this.#options;
    await this.#applyEach(items, (item) => this.#applier.apply(item, lock && (() => lock.confirm(item.stage))));
    const { predictions } = this.#applier;
    if (predictions.size > 0 && dryRun !== 'client' && onWarning !== undefined)
      await (await import('./check/unjudged.js')).warnOfUnjudged(run, this.#items, predictions, this.#options);
    if (run.hasFailed) {
      // A namespace that this user may not enter would otherwise fail every later prune.
      const reached = this.#items.filter((item) => !this.#applier.wasForbidden(item));
      return lock?.narrowTo(unionOf(lock.inherited, this.#additionFor(reached)));
    }

    const applied = lastCopiesOf([...this.#applied.values()]);
    if (wait && !dryRun) await awaitReady(run, applied, timeoutOf(wait), lock);
    if (!prune || run.hasFailed || (await lock?.resume('prune')) === false) return;
    const left = await pruneOthers(run, { ...this.#setting, applied, lock }, this.#options);
    if (left !== undefined) lock?.narrowTo(left);
  }

  async #applyEach(items: readonly Item[], applyOne: (item: Item) => Promise<Applied | undefined>): Promise<void> {
    const { kube, signal } = this.#run;
    const results = new Map<Item, Applied>();
    const outcomes = await this.#run.each(this.#options.order === 'file' ? [items] : inStages(items), async (item) => {
      const applied = await applyOne(item);
      if (applied === undefined) return undefined;
      const { outcome } = applied;
      if (isCrd(item.target) && !this.#options.dryRun) await waitUntilServed(kube, outcome.object, signal);
      results.set(item, applied);
      return outcome;
    });
    for (const item of outcomes.keys()) this.#applied.set(item, results.get(item)!);
  }

  #additionFor(items: readonly Item[]): Addition {
    const targets = items.filter(({ refusal }) => refusal === undefined).map(({ target }) => target);
    return { ...scopeOf(targets), managers: managersToRecord(targets, this.#options.fieldManager) };
  }
}

/** Where the input holds an object twice, only its last apply counts. */
function lastCopiesOf(applied: readonly Applied[]): Applied[] {
  return [...new Map(applied.map((each) => [identityOf(each.item.target), each])).values()];
}
