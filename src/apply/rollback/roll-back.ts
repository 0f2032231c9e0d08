// Undoes a failed run. docs/deploying.md says what is put back, what is deleted and what stays.
import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import { isApiError, isKeelsonError, oneLine } from '../../core/errors.js';
import { formatFieldPath } from '../../core/json/field-path.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { listSome } from '../../core/suggest.js';
import { isCrd } from '../../schema/crd.js';
import { objectNameOf } from '../../watch/causes/cause.js';
import type { Progress } from '../options.js';
import { type ApplyAction, describeFailure, isApplyError, isUnanswered } from '../outcome.js';
import type { ApplySet } from '../prune/apply-set/apply-set.js';
import type { SetLock } from '../prune/apply-set/lock.js';
import { canBeNeeded } from '../prune/pod-templates.js';
import { WorkloadNeeds } from '../prune/workload-needs.js';
import { LeftDeletedError } from '../recreate.js';
import type { Applied, ApplierOptions } from '../run/applied.js';
import { liveItem } from '../run/items.js';
import { LiveObjects } from '../run/live-objects.js';
import { Run } from '../run/run.js';
import { inReverseStages, inStages, type Stage } from '../run/stages.js';
import { awaitReady } from '../wait/await-ready.js';
import type { Readiness } from '../wait/readiness.js';
import { type Update, type Write, writesIn } from './journal.js';
import { findingNamer, whyItMayHoldData, whyKept } from './keep.js';
import { podsInUse } from './pods-in-use.js';
import type { Rollback, RollbackOutcome } from './report.js';
import { restore } from './restore.js';
import { makesClaims, releaseStuckPods } from './stateful-set.js';
import { describeRemoval, isTakenOver, TAKEN_OVER, takenOverAmong } from './taken-over.js';

interface Setting {
  /** All that the run has applied, changed or not. */
  applied: readonly Applied[];
  set: ApplySet | undefined;
  readiness: Readiness;
  lock: SetLock | undefined;
  /** The first failure of the run, in one line. */
  cause: string;
}

/** A write that is still to be undone, with its object as it is now. */
interface Pending {
  write: Write;
  current: KubeObject;
  stage: Stage;
}

type Verdict = Pick<RollbackOutcome, 'action' | 'reason'>;

const SET_IS_TAKEN: Verdict = { action: 'kept', reason: 'a newer run has taken the ApplySet' };
const SET_IS_UNLOCKED: Verdict = { action: 'failed', reason: 'the ApplySet could not be locked again' };

export function rollBack(run: Run<ApplyAction>, setting: Setting, options: ApplierOptions): Promise<Rollback> {
  return new RollingBack(run, setting, options).perform();
}

class RollingBack {
  readonly #run: Run<ApplyAction>;
  readonly #setting: Setting;
  readonly #options: ApplierOptions;
  readonly #writes: Write[];
  readonly #outcomes: RollbackOutcome[] = [];
  #unready: string[] = [];
  /** The restored objects, if the wait for them has failed. */
  #stalled: KubeObject[] = [];
  readonly #restored: Applied[] = [];
  /** The objects that still hold some of what the run wrote, and so may name what it created. */
  readonly #staying: KubeObject[] = [];
  /** The deleted StatefulSets whose claims remain. */
  readonly #claimants: KubeObject[] = [];
  readonly #deleted = new Set<string | undefined>();

  constructor(run: Run<ApplyAction>, setting: Setting, options: ApplierOptions) {
    this.#run = run;
    this.#setting = setting;
    this.#options = options;
    this.#writes = writesIn(setting.applied);
  }

  async perform(): Promise<Rollback> {
    this.#noteUnfinishedWrites();
    if (this.#writes.length + this.#outcomes.length === 0) return this.#snapshot();
    this.#report({ stage: 'definitions' });
    const pending = await this.#findPending();
    this.#report({ stage: 'definitions' });
    const updated = pending.filter(({ write }) => write.before !== undefined);
    const created = pending.filter(({ write }) => write.before === undefined);
    const isWebhook = ({ stage }: Pending): boolean => stage === 'webhooks';
    const isNeeded = ({ current }: Pending): boolean => canBeNeeded(current);

    // A webhook whose server has not come up would refuse the other writes.
    await this.#each([updated.filter(isWebhook)], (each) => this.#restore(each));
    await this.#each(inReverseStages(created.filter((each) => !isNeeded(each))), (each) => this.#delete(each));
    await this.#each(inStages(updated.filter((each) => !isWebhook(each))), (each) => this.#restore(each));
    // The Pods of the failed version may serve until the old ones are back, so what they mount goes last.
    await this.#awaitRestored();
    await this.#deleteUnlessNeeded(created.filter(isNeeded));
    return this.#snapshot();
  }

  /** Reports the writes that failed, and that may have changed something all the same. */
  #noteUnfinishedWrites(): void {
    const { applied, set } = this.#setting;
    // A CRD may fail after its write, while it is not served. The parent fails for the lock, which is no part of a release.
    const others = new Set([set?.parent, ...applied.map(({ item }) => item.object)]);
    for (const { object, stage, error } of this.#run.failures) {
      if (stage === 'wait' || others.has(object)) continue;
      if (error instanceof LeftDeletedError)
        this.#note(object, { action: 'failed', reason: 'it was deleted to be made anew, and is not back' });
      else if (isUnanswered(error))
        this.#note(object, { action: 'failed', reason: 'its write got no answer, so what that changed is not known' });
    }
  }

  /** Reads each written object again, and reports those that are to be left alone. */
  async #findPending(): Promise<Pending[]> {
    const { kube, signal, limit } = this.#run;
    const { fieldManager } = this.#options;
    const objects = new LiveObjects(
      kube,
      this.#writes.map(({ item }) => item.target),
      signal,
    );
    const read = await limit.map(this.#writes, async (write) => {
      try {
        const current = await objects.read(write.item.target);
        if (current?.metadata.uid === write.after.metadata.uid) return [[write, current] as const];
        if ((write.before ?? current) !== undefined) this.#note(write.after, kept(describeRemoval(current)));
      } catch (error) {
        this.#note(write.after, this.#verdictOn(error));
      }
      return [];
    });
    const currents = new Map(read.flat());
    const takenOver = takenOverAmong(currents, fieldManager);
    const [newer] = [...takenOver].find(([, reason]) => reason === TAKEN_OVER) ?? [];

    return [...currents].flatMap(([write, current]) => {
      const { before } = write;
      const reason =
        takenOver.get(write) ??
        (before === undefined
          ? (whyKept(write, current, { set: this.#setting.set, fieldManager }) ??
            (newer && `the newer apply that has changed ${qualifiedName(newer.after)} may count on it`))
          : whyNotRestored(before, current));
      if (reason === undefined) return { write, current, stage: write.item.stage };
      this.#note(current, { action: 'kept', reason });
      return [];
    });
  }

  async #each(groups: readonly Pending[][], undo: (pending: Pending) => Promise<Verdict | undefined>): Promise<void> {
    const { lock } = this.#setting;
    for (const group of groups.filter(({ length }) => length > 0)) {
      const hasSet = (await lock?.resume(group[0]!.stage)) !== false;
      const refusal = lock?.isLost === true ? SET_IS_TAKEN : SET_IS_UNLOCKED;
      const verdicts = await this.#run.limit.map(group, (pending) =>
        hasSet ? undo(pending).catch((error: unknown) => this.#verdictOn(error)) : refusal,
      );
      for (const [index, verdict] of verdicts.entries()) if (verdict) this.#note(group[index]!.current, verdict);
      this.#report({ stage: group[0]!.stage });
    }
  }

  async #restore({ write, current }: Pending): Promise<Verdict | undefined> {
    const restored = await restore(this.#run, write as Update, current, this.#options);
    if (typeof restored === 'string') return kept(restored);
    const { from, object, left, keepsReplicas } = restored;
    const item = { ...liveItem(object), source: write.item.source };
    this.#restored.push({ item, before: from, outcome: { action: 'configured', object } });
    await releaseStuckPods(this.#run, write as Update, object);
    const reasons = [
      ...(left.length > 0 ? [`another writer has since set ${listSome(left.map(formatFieldPath))}`] : []),
      ...(keepsReplicas ? ['it keeps its replicas, since scaling it down would delete claims'] : []),
    ];
    if (reasons.length === 0) return { action: 'restored' };
    this.#staying.push(object);
    return { action: 'restored', reason: reasons.join('; ') };
  }

  /** The deletion is conditional on the version that was judged. */
  #delete({ write, current }: Pending): Promise<Verdict | undefined> {
    const { signal } = this.#run;
    const { fieldManager, deletion: { gracePeriodSeconds, propagationPolicy = 'Background' } = {} } = this.#options;
    const kube = this.#run.clientFor(write.item);
    return retryOnConflict<Verdict | undefined>(signal, async (conflict) => {
      const live = conflict === undefined ? current : await kube.find<KubeObject>(write.item.target, { signal });
      if (live?.metadata.uid !== current.metadata.uid) return () => live && kept(describeRemoval(live));
      const reason = isTakenOver(write, live, fieldManager)
        ? TAKEN_OVER
        : whyKept(write, live, { set: this.#setting.set, fieldManager });
      if (reason !== undefined) return () => kept(reason);
      return async () => {
        const { resourceVersion, uid } = live.metadata;
        await kube
          .delete(live, { resourceVersion, propagationPolicy, gracePeriodSeconds, signal })
          .catch((error: unknown) => {
            if (!isApiError(error, 'NotFound')) throw error;
          });
        this.#deleted.add(uid);
        if (!makesClaims(live)) return { action: 'deleted' };
        this.#claimants.push(live);
        return { action: 'deleted', reason: 'any claims that it made remain' };
      };
    });
  }

  async #deleteUnlessNeeded(created: readonly Pending[]): Promise<void> {
    const namespaces = created.map(({ current }) => current.metadata.namespace);
    let namerOf: Promise<ReturnType<typeof findingNamer>> | undefined;
    const claimantOf = findingNamer(this.#claimants);
    const needs = new WorkloadNeeds(this.#run, {
      candidates: { labelSelector: undefined, kinds: [], found: [], unseen: [] },
      kept: this.#setting.applied.map(({ outcome }) => outcome.object),
      isDeleted: (uid) => this.#deleted.has(uid),
      isStranger: () => true,
      isDryRun: false,
    });
    await this.#each(inReverseStages(created), async (pending) => {
      const { current } = pending;
      namerOf ??= podsInUse(this.#run, namespaces, this.#stalled).then((pods) =>
        findingNamer([...pods, ...this.#staying]),
      );
      const namer = (await namerOf)(current) ?? (await needs.userOf(current));
      if (namer !== undefined) return kept(`${qualifiedName(namer)} names it`);
      // A database writes its first password into its volume, and a chart would generate another one next time.
      const claimant = current.kind === 'Secret' ? claimantOf(current) : undefined;
      if (claimant !== undefined) return kept(`the data in the claims of ${qualifiedName(claimant)} may depend on it`);
      return this.#delete(pending);
    });
  }

  /** This wait is a run of its own, so that its failures are not taken for those of the release. */
  async #awaitRestored(): Promise<void> {
    const { kube, signal } = this.#run;
    const { concurrency } = this.#options;
    const { applied, readiness, lock } = this.#setting;
    // The restored Pods use the earlier values of the Secrets.
    readiness.quoter.hideSecretsOf(applied.flatMap(({ before }) => before ?? []));
    const onProgress = (progress: Progress): void => this.#report(progress);
    try {
      await Run.perform(kube, { signal, concurrency, onProgress }, (run) =>
        awaitReady(run, this.#restored, readiness, lock),
      );
    } catch (error) {
      signal.throwIfAborted();
      if (!isKeelsonError(error)) throw error;
      this.#stalled = this.#restored.map(({ outcome }) => outcome.object);
      this.#unready = isApplyError(error)
        ? error.failures.map(describeFailure)
        : [oneLine(`the wait for the restored objects failed: ${error.message}`)];
    }
  }

  #verdictOn(error: unknown): Verdict {
    this.#run.signal.throwIfAborted();
    if (!isKeelsonError(error)) throw error;
    return { action: 'failed', reason: error.message };
  }

  #note(object: KubeObjectInput, { action, reason }: Verdict): void {
    if (action === 'kept' || action === 'failed') this.#staying.push(object as KubeObject);
    this.#outcomes.push({
      action,
      object: objectNameOf(object),
      ...(reason !== undefined && { reason: oneLine(reason) }),
    });
  }

  #report(progress: Partial<Progress> & Pick<Progress, 'stage'>): void {
    this.#run.report({
      done: this.#outcomes.length,
      total: this.#writes.length,
      ...progress,
      rollback: this.#snapshot(),
    });
  }

  #snapshot(): Rollback {
    return { cause: this.#setting.cause, outcomes: [...this.#outcomes], unready: this.#unready };
  }
}

const kept = (reason: string): Verdict => ({ action: 'kept', reason });

function whyNotRestored(before: KubeObject, current: KubeObject): string | undefined {
  if (isCrd(current)) return 'a CRD is never reverted, since objects may already be stored by its new schema';
  // Making an object anew once more would run an old migration again, or empty a volume again.
  const holding = before.metadata.uid === current.metadata.uid ? undefined : whyItMayHoldData(current);
  return holding && `it was deleted and made anew, and ${holding}`;
}
