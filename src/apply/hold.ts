// Lets one run at a time write to an ApplySet. The run marks the parent, in the same conditional write that records
// where the members are, so it needs no further right. docs/architecture.md gives the whole argument.
import { randomUUID } from 'node:crypto';

import pLimit from 'p-limit';

import { AbortScope } from '../core/abort.js';
import { jsonEqual } from '../core/data.js';
import { isApiError, isKeelsonError, isNetworkError, isTimeoutError, KeelsonError } from '../core/errors.js';
import { backoffMs, sleep } from '../core/sleep.js';
import { isTransient } from '../watch/transient.js';
import type { ApplySet, SetRecord } from './apply-set.js';
import { covers, type Extent, sortedSet, unionOf } from './extent.js';
import type { Given } from './input.js';
import type { RunContext } from './run.js';
import type { Step } from './stages.js';

/** A writing run changes its mark this often. */
const RENEW_EVERY_MS = 4000;
/** A run sends no write while its last renewal is older than this. */
const TRUSTED_FOR_MS = 8000;
/** A mark that another run has seen unchanged for this long, by its own clock, is that of a dead run. */
const EXPIRES_AFTER_MS = 20_000;

/** A `waiting` run sends nothing, so a newer run may take the set from it at once. */
type Phase = 'writing' | 'waiting';

/** What a run needs the parent to record before it writes a member. */
export type Addition = Pick<SetRecord, 'kinds' | 'namespaces' | 'managers'>;

/** One run's exclusive use of an ApplySet. */
export class Hold {
  readonly #run: RunContext;
  readonly #set: ApplySet;
  readonly #addition: Addition;
  readonly #id = randomUUID();
  readonly #oneAtATime = pLimit(1);
  /** `unmarked` is a run whose user may not write the parent, and which needs nothing recorded there. */
  #state: Phase | 'unmarked' | 'lost' | 'ended' = 'writing';
  #renewals = 0;
  #renewedAt = 0;
  #wasLostWhileWriting = false;
  #hasEvicted = false;
  #rival: { mark: string; since: number } | undefined;
  #inherited: Extent = { kinds: [], namespaces: [] };
  #known: Extent = this.#inherited;
  #narrowed: Extent | undefined;

  /** Takes the set once no other run is writing to it, does `work`, and lets go. */
  static async during(
    run: RunContext,
    set: ApplySet,
    addition: Addition,
    work: (hold: Hold) => Promise<void>,
  ): Promise<void> {
    const hold = new Hold(run, set, addition);
    await hold.#take();
    const renewing = new AbortScope(run.signal);
    void hold.#renewUntil(renewing.signal);
    const errors: unknown[] = [];
    await work(hold).catch((error: unknown) => errors.push(error));
    renewing.abort();
    renewing.release();
    // A write whose fate is unknown may still land, so the mark is left to expire.
    const mayStillLand = [...errors, ...run.failures.map(({ error }) => error)].some(isUnanswered);
    if (!run.signal.aborted) await hold.#end(mayStillLand && hold.#state === 'writing');
    if (errors.length > 0) throw errors[0];
  }

  private constructor(run: RunContext, set: ApplySet, addition: Addition) {
    this.#run = run;
    this.#set = set;
    this.#addition = addition;
  }

  /** What the parent recorded before this run added to it. */
  get inherited(): Extent {
    return this.#inherited;
  }

  /** Whether the run may send a write now. If it may not, it has been failed, at `step`. */
  async confirm(step: Step): Promise<boolean> {
    const isOverdue = (): boolean => this.#state === 'writing' && performance.now() - this.#renewedAt > TRUSTED_FOR_MS;
    while (isOverdue()) await this.#oneAtATime(() => (isOverdue() ? this.#mark('writing') : undefined));
    return this.#holdsElseFail(step);
  }

  /** Lets a newer run take the set, while this one only waits. */
  async pause(): Promise<void> {
    await this.#oneAtATime(() => this.#mark('waiting'));
  }

  /** Whether a paused run still has the set. If it does not, it has been failed. */
  async isKept(): Promise<boolean> {
    await this.#oneAtATime(async () => {
      if (this.#state === 'waiting') await this.#catchUp();
    }).catch((error: unknown) => {
      // The wait outlasts a server that is briefly away, and the end of the pause asks again.
      if (!isKeelsonError(error) || !isTransient(error)) throw error;
    });
    return this.#holdsElseFail('wait');
  }

  /** Ends a pause, and says whether the run may write again. If it may not, it has been failed, at `step`. */
  async resume(step: Step): Promise<boolean> {
    await this.#oneAtATime(() => (this.#state === 'waiting' ? this.#mark('writing') : undefined));
    this.#known = extentIn(this.#set.record);
    return this.confirm(step);
  }

  /** Has the parent record only this extent when the run lets go. */
  narrowTo(extent: Extent): void {
    this.#narrowed = extent;
  }

  async #take(): Promise<void> {
    for (;;) {
      await this.#awaitTurn();
      // The run that this one waited for has deleted the set, and this one has nothing to add to a new one.
      if (this.#set.live === undefined && this.#addition.kinds.length === 0) return void (this.#state = 'ended');
      const record = this.#set.record;
      const sentAt = performance.now();
      try {
        await this.#set.write(
          { ...widened(record, this.#addition), holder: this.#nextMark('writing') },
          this.#run.signal,
        );
      } catch (error) {
        if (isApiError(error, 'Conflict')) {
          await this.#set.refresh(this.#run.signal);
          continue;
        }
        const needsNoRecord = this.#set.live !== undefined && covers(record, this.#addition);
        if (!isApiError(error, 'Forbidden') || !needsNoRecord) throw error;
        this.#run.warn(this.#parent, 'this user may not patch it, so a run that overlaps this one would go unnoticed');
        this.#state = 'unmarked';
      }
      this.#renewedAt = sentAt;
      this.#inherited = extentIn(record);
      this.#known = extentIn(this.#set.record);
      return;
    }
  }

  /** Returns when no other run is writing, by the parent as it was last read. */
  async #awaitTurn(): Promise<void> {
    for (let round = 1; ; round++) {
      const mark = this.#set.record.holder;
      if (mark?.split(' ')[1] !== 'writing' || this.#isMarked) return;
      if (this.#rival === undefined) this.#run.warn(this.#parent, 'another run is writing to this ApplySet; waiting');
      if (this.#rival?.mark !== mark) this.#rival = { mark, since: performance.now() };
      if (performance.now() - this.#rival.since > EXPIRES_AFTER_MS) return void (this.#hasEvicted = true);
      await sleep(backoffMs(round, 50, 1000), this.#run.signal);
      await this.#set.refresh(this.#run.signal);
    }
  }

  async #renewUntil(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await sleep(RENEW_EVERY_MS, signal);
        await this.#oneAtATime(() => (this.#state === 'writing' ? this.#mark('writing') : undefined));
      } catch {
        // `confirm` renews again before the next write, and reports what goes wrong.
      }
    }
  }

  async #mark(phase: Phase): Promise<void> {
    const sentAt = performance.now();
    if (!(await this.#writeIfHeld((record) => ({ ...record, holder: this.#nextMark(phase) })))) return;
    this.#state = phase;
    this.#renewedAt = sentAt;
  }

  async #writeIfHeld(change: (record: SetRecord) => SetRecord): Promise<boolean> {
    while (this.#state === 'writing' || this.#state === 'waiting') {
      try {
        await this.#set.write(change(this.#set.record), this.#run.signal);
        return true;
      } catch (error) {
        if (!isApiError(error, 'Conflict') && !isApiError(error, 'NotFound')) throw error;
        await this.#catchUp();
        if (this.#isMarked && !isApiError(error, 'Conflict')) throw error;
      }
    }
    return false;
  }

  async #catchUp(): Promise<void> {
    await this.#set.refresh(this.#run.signal);
    if (this.#isMarked) return;
    this.#wasLostWhileWriting = this.#state === 'writing';
    this.#state = 'lost';
  }

  /** The run's work is done either way, so a failure here is only a warning. */
  async #end(leavesMark: boolean): Promise<void> {
    try {
      await this.#oneAtATime(async () => {
        if (!leavesMark) await this.#writeIfHeld((record) => ({ ...this.#narrow(record), holder: undefined }));
        this.#state = 'ended';
      });
      if (this.#wasLostWhileWriting) await this.#recordAgain();
    } catch (error) {
      if (!isKeelsonError(error)) throw error;
      this.#run.warn(this.#parent, `the end of this run could not be recorded: ${error.message}`);
    }
  }

  /** A run that was taken for dead may still write what it recorded, and so may one that has added to the record. */
  #narrow(record: SetRecord): SetRecord {
    const isSafe = !this.#hasEvicted && jsonEqual({ ...extentIn(record) }, { ...this.#known });
    return isSafe ? { ...record, ...this.#narrowed } : record;
  }

  /** Whoever took the set may have narrowed the record before this run's last writes landed. */
  async #recordAgain(): Promise<void> {
    while (this.#addition.kinds.length > 0 && (this.#set.live !== undefined || !this.#set.isCustom)) {
      await this.#awaitTurn();
      try {
        return await this.#set.write(widened(this.#set.record, this.#addition), this.#run.signal);
      } catch (error) {
        if (!isApiError(error, 'Conflict')) throw error;
        await this.#set.refresh(this.#run.signal);
      }
    }
  }

  #holdsElseFail(step: Step): boolean {
    if (this.#state !== 'lost') return true;
    if (!this.#run.failures.some(({ error }) => error instanceof TakenError)) {
      this.#run.fail(
        this.#parent,
        step,
        new TakenError('a newer run has taken this ApplySet, so this one has stopped'),
      );
    }
    return false;
  }

  #nextMark(phase: Phase): string {
    return `${this.#id} ${phase} ${++this.#renewals}`;
  }

  get #isMarked(): boolean {
    return this.#set.record.holder?.startsWith(this.#id) === true;
  }

  get #parent(): Given {
    return { object: this.#set.parent, source: undefined };
  }
}

class TakenError extends KeelsonError {}

export function widened(record: SetRecord, addition: Addition): SetRecord {
  return { ...record, ...unionOf(record, addition), managers: sortedSet([...record.managers, ...addition.managers]) };
}

function extentIn({ kinds, namespaces }: SetRecord): Extent {
  return { kinds, namespaces };
}

function isUnanswered(error: unknown): boolean {
  return isNetworkError(error) || isTimeoutError(error) || (isApiError(error) && error.code === 504);
}
