// The steps of an apply, and of a diff: write the objects batch by batch, wait for them, and then prune or roll back.
import { AbortScope } from '../core/async/abort.js';
import { KeelsonError } from '../core/errors.js';
import type { KubeObjectInput } from '../core/object.js';
import { isCrd } from '../schema/crd.js';
import { waitUntilServed } from './crds.js';
import { waitsAtEnd } from './options.js';
import { type ApplyAction, describeFailure } from './outcome.js';
import type { ApplySet } from './prune/apply-set/apply-set.js';
import { type Addition, SetLock } from './prune/apply-set/lock.js';
import { tryAsNoOp } from './prune/apply-set/no-op.js';
import { scopeOf, unionOf } from './prune/apply-set/scope.js';
import { managersToRecord } from './prune/ownership.js';
import { pruneOthers } from './prune/prune.js';
import type { Interruption } from './rollback/interruption.js';
import type { Applied, ApplierOptions } from './run/applied.js';
import { identityOf, isNamespace, type Item } from './run/items.js';
import { ObjectApplier } from './run/object-applier.js';
import type { Run } from './run/run.js';
import { inStages } from './run/stages.js';
import { awaitReady } from './wait/await-ready.js';
import type { Readiness } from './wait/readiness.js';
import { readOutside } from './waves/outside.js';
import type { Batch } from './waves/plan.js';

interface Setting {
  items: readonly Item[];
  batches: readonly Batch[];
  set: ApplySet | undefined;
  /** The input before a selector left anything out. */
  whole: readonly KubeObjectInput[];
  interruption: Interruption;
  readiness: Readiness;
}

export class ApplySteps {
  readonly #run: Run<ApplyAction>;
  readonly #setting: Setting;
  readonly #options: ApplierOptions;
  readonly #applier: ObjectApplier;
  readonly #applied = new Map<Item, Applied>();
  /** The objects that a wait has seen ready. They are not waited for again, since a finished Job may be gone by then. */
  readonly #awaited = new Set<Applied>();

  constructor(run: Run<ApplyAction>, setting: Setting, options: ApplierOptions) {
    this.#run = run;
    this.#setting = setting;
    this.#options = options;
    this.#applier = new ObjectApplier(run, setting.items, options);
  }

  /** The parent records each member's kind and namespace before the member is written, so a run that dies loses none. */
  async runWithLock(set: ApplySet): Promise<void> {
    const { items, batches, readiness } = this.#setting;
    const addition = this.#additionFor(items);
    const idle = await tryAsNoOp(this.#run, items, { set, addition, readiness }, this.#options);
    if (idle !== undefined) {
      for (const warning of idle.warnings) this.#options.onWarning?.(warning);
      for (const batch of batches)
        await this.#applyEach(batch.items, (item) => Promise.resolve(idle.applied.get(item)));
      return;
    }

    // Only the Namespace that is to hold a new parent must come before it.
    const home = set.live === undefined ? set.parent.metadata.namespace : undefined;
    const early = items.filter(({ target }) => isNamespace(target) && target.metadata.name === home);
    await this.#applyEach(early, (item) => this.#applier.apply(item));
    if (!this.#run.hasFailed) await SetLock.during(this.#run, set, addition, (lock) => this.runSteps(lock));
  }

  async runSteps(lock: SetLock | undefined): Promise<void> {
    const run = this.#run;
    const { set, whole, interruption } = this.#setting;
    const { wait, dryRun, prune, rollback } = this.#options;
    interruption.canRollBack = Boolean(rollback) && !dryRun;
    await this.#applyBatches(lock);

    const applied = lastCopiesOf([...this.#applied.values()]);
    if (!this.#hasStopped && waitsAtEnd(wait) && !dryRun) await this.#awaitReady(applied, lock);
    if (interruption.canRollBack && this.#hasStopped) return this.#rollBack(lock);
    interruption.canRollBack = false;

    if (!prune || run.hasFailed || (await lock?.resume('prune')) === false) return;
    const left = await pruneOthers(run, { set, whole, applied, lock }, this.#options);
    if (left !== undefined) lock?.narrowTo(left);
  }

  get #hasStopped(): boolean {
    return this.#run.hasFailed || this.#setting.interruption.rolloutSignal.aborted;
  }

  /** A failure must name an object. One that is about the whole release names this one. */
  get #lastChanged(): Item {
    const changed = [...this.#applied.values()].findLast(({ outcome }) => outcome.action !== 'unchanged');
    return changed?.item ?? this.#setting.items[0]!;
  }

  async #applyBatches(lock: SetLock | undefined): Promise<void> {
    const run = this.#run;
    const { items, batches, interruption } = this.#setting;
    const { dryRun, onWarning } = this.#options;
    // A run that is going to roll back has no use for further writes.
    const mayWrite = async (item: Item): Promise<boolean> =>
      !(interruption.canRollBack && this.#hasStopped) && (await lock?.confirm(item.stage)) !== false;

    for (const [index, batch] of batches.entries()) {
      if (!dryRun && !(await this.#awaitTurnOf(batch, lock))) {
        const count = batches.slice(index).reduce((sum, later) => sum + later.items.length, 0);
        onWarning?.(`${count === 1 ? '1 object was' : `${count} objects were`} held back, and not applied`);
        break;
      }
      const due = batch.items.filter((item) => !this.#applied.has(item));
      await this.#applyEach(due, (item) => this.#applier.apply(item, () => mayWrite(item)));
    }

    const { predictions } = this.#applier;
    if (predictions.size > 0 && dryRun !== 'client' && onWarning !== undefined)
      await (await import('./check/unjudged.js')).warnOfUnjudged(run, items, predictions, this.#options);
    if (!run.hasFailed) return;
    // A namespace that this user may not enter would otherwise fail every later prune.
    const reached = items.filter((item) => !this.#applier.wasForbidden(item));
    lock?.narrowTo(unionOf(lock.inherited, this.#additionFor(reached)));
  }

  /** Waits for what must be ready before a batch is applied, and says whether the run may go on to it. */
  async #awaitTurnOf({ items, awaited, outside }: Batch, lock: SetLock | undefined): Promise<boolean> {
    if (this.#hasStopped) return false;
    if (awaited.length + outside.length === 0) return true;
    const applied = lastCopiesOf(awaited.map((item) => this.#applied.get(item)!));
    const others = await readOutside(this.#run, outside, this.#setting.items).catch(
      (error: unknown) => this.#run.failOrThrow(outside[0]!.dependent, 'wait', error) ?? [],
    );
    if (!this.#hasStopped) await this.#awaitReady([...applied, ...others], lock);
    return !this.#hasStopped && (await lock?.resume(items[0]!.stage)) !== false;
  }

  async #awaitReady(applied: readonly Applied[], lock: SetLock | undefined): Promise<void> {
    const { interruption, readiness } = this.#setting;
    const scope = new AbortScope(this.#run.signal, interruption.rolloutSignal);
    try {
      const due = applied.filter((each) => !this.#awaited.has(each));
      await awaitReady(this.#run.withSignal(scope.signal), due, readiness, lock);
      for (const each of due) this.#awaited.add(each);
    } catch (error) {
      if (this.#run.signal.aborted) throw error;
      if (scope.signal.aborted) return;
      if (!interruption.canRollBack) throw error;
      // The wait itself has failed. Nothing shows that the release is healthy, so it is rolled back.
      this.#run.failOrThrow(this.#lastChanged, 'wait', error);
    } finally {
      scope.release();
    }
  }

  async #rollBack(lock: SetLock | undefined): Promise<void> {
    const run = this.#run;
    const applied = [...this.#applied.values()];
    if (!run.hasFailed)
      run.fail(this.#lastChanged, 'wait', new KeelsonError('the apply that changed it was interrupted'));
    const { rollBack } = await import('./rollback/roll-back.js');
    const { set, readiness } = this.#setting;
    const cause = describeFailure(await run.withFields(run.failures[0]!));
    run.rollback = await rollBack(run, { applied, set, lock, readiness, cause }, this.#options);
  }

  async #applyEach(items: readonly Item[], applyOne: (item: Item) => Promise<Applied | undefined>): Promise<void> {
    const { kube, signal } = this.#run;
    const groups = this.#options.order === 'file' ? [items] : inStages(items);
    const results = new Map<Item, Applied>();
    await this.#run.each(groups, async (item) => {
      const applied = await applyOne(item);
      if (applied === undefined) return undefined;
      results.set(item, applied);
      if (isCrd(item.target) && !this.#options.dryRun) await waitUntilServed(kube, applied.outcome.object, signal);
      return applied.outcome;
    });
    for (const item of groups.flat()) if (results.has(item)) this.#applied.set(item, results.get(item)!);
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
