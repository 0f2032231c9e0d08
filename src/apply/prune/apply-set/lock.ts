// Lets one run at a time write to an ApplySet. The lock is a holder annotation on the parent, here called its mark. It
// is set by the conditional write that records where the members are, so it needs no further right.
// docs/architecture.md gives the whole argument.
import { randomUUID } from 'node:crypto';

import pLimit from 'p-limit';

import { AbortScope } from '../../../core/async/abort.js';
import { retryOnConflict } from '../../../core/async/retry-on-conflict.js';
import { sleep } from '../../../core/async/sleep.js';
import { isApiError, isKeelsonError, KeelsonError } from '../../../core/errors.js';
import { jsonEqual } from '../../../core/json/data.js';
import type { Given } from '../../../core/manifest-input.js';
import { isTransient } from '../../../watch/transient.js';
import { isUnanswered } from '../../outcome.js';
import type { RunContext } from '../../run/run.js';
import type { Step } from '../../run/stages.js';
import type { ApplySet, SetRecord } from './apply-set.js';
import { LockQueue } from './lock-queue.js';
import { covers, type SetScope, sortedSet, unionOf } from './scope.js';

/** A writing run changes its mark this often. */
const RENEW_EVERY_MS = 4000;
/** A run sends no write while its last renewal is older than this. */
const TRUSTED_FOR_MS = 8000;

/** A `waiting` run sends nothing, so a newer run may take the set from it at once. */
type Phase = 'writing' | 'waiting';

/** What a run needs the parent to record before it writes a member. */
export type Addition = Pick<SetRecord, 'kinds' | 'namespaces' | 'managers'>;

/** The monotonic clock stands still while a machine sleeps, and the other may be set back, so an age is told by both. */
const readClocks = (): number[] => [performance.now(), Date.now()];

/** One run's exclusive use of an ApplySet. */
export class SetLock {
  readonly #run: RunContext;
  readonly #set: ApplySet;
  readonly #addition: Addition;
  readonly #id = randomUUID();
  readonly #queue: LockQueue;
  readonly #oneAtATime = pLimit(1);
  /** `unmarked` is a run whose user may not write the parent, and which needs nothing recorded there. */
  #state: Phase | 'unmarked' | 'lost' | 'ended' = 'writing';
  /** The phase in this run's last mark that the server accepted. */
  #markedAs: Phase = 'writing';
  #renewals = 0;
  #renewedAt = readClocks();
  #wasLostWhileWriting = false;
  #inherited: SetScope = { kinds: [], namespaces: [] };
  #known: SetScope = this.#inherited;
  #narrowed: SetScope | undefined;

  /** Takes the set once the runs that came earlier have written to it, does `work`, and lets go. */
  static async during(
    run: RunContext,
    set: ApplySet,
    addition: Addition,
    work: (lock: SetLock) => Promise<void>,
  ): Promise<void> {
    const lock = new SetLock(run, set, addition);
    await lock.#take();
    if (!lock.#holdsElseFail('definitions')) return;
    const renewing = new AbortScope(run.signal);
    void lock.#renewUntil(renewing.signal);
    run.writeGate = () => lock.#admitWrite();
    const errors: unknown[] = [];
    await work(lock).catch((error: unknown) => errors.push(error));
    renewing.abort();
    renewing.release();
    // A write whose fate is unknown may still land, so the mark is left to expire.
    const failedWrites = run.failures.filter(({ stage }) => stage !== 'wait');
    const mayStillLand = [...errors, ...failedWrites.map(({ error }) => error)].some(isUnanswered);
    if (!run.signal.aborted) await lock.#end(mayStillLand && lock.#state === 'writing');
    if (errors.length > 0) throw errors[0];
  }

  private constructor(run: RunContext, set: ApplySet, addition: Addition) {
    this.#run = run;
    this.#set = set;
    this.#addition = addition;
    this.#queue = new LockQueue(run, set, this.#id);
  }

  /** What the parent recorded before this run added to it. */
  get inherited(): SetScope {
    return this.#inherited;
  }

  /** Whether a newer run has taken the set. */
  get isLost(): boolean {
    return this.#state === 'lost';
  }

  /** Whether the run may go on to a write. If it may not, it has been failed, at `step`. */
  async confirm(step: Step): Promise<boolean> {
    await this.#renewIfOverdue();
    return this.#holdsElseFail(step);
  }

  /** Lets a newer run take the set, while this one only waits. */
  async pause(): Promise<void> {
    await this.#oneAtATime(async () => {
      if (this.#state !== 'writing') return;
      // Should the write fail, the old mark expires, and `resume` finds out who has the set.
      this.#state = 'waiting';
      await this.#mark('waiting');
    }).catch(unlessTransient);
  }

  /** Whether a paused run still has the set. If it does not, it has been failed. */
  async isKept(): Promise<boolean> {
    await this.#oneAtATime(() => (this.#state === 'waiting' ? this.#catchUp() : undefined)).catch(unlessTransient);
    return this.#holdsElseFail('wait');
  }

  /** Ends a pause, and says whether the run may write again. If it may not, it has been failed, at `step`. */
  async resume(step: Step): Promise<boolean> {
    try {
      await this.#oneAtATime(() => (this.#state === 'waiting' ? this.#mark('writing') : undefined));
      this.#known = scopeIn(this.#set.record);
      return await this.confirm(step);
    } catch (error) {
      this.#run.failOrThrow(this.#parent, step, error);
      return false;
    }
  }

  /** Has the parent record only this scope when the run releases the lock. */
  narrowTo(scope: SetScope): void {
    this.#narrowed = scope;
  }

  #take(): Promise<void> {
    return retryOnConflict(this.#run.signal, async (conflict) => {
      if (conflict !== undefined) await this.#set.refresh(this.#run.signal);
      if (!(await this.#queue.awaitInQueue())) return () => void (this.#state = 'lost');
      // The run that this one waited for has deleted the set, and this one has nothing to add to a new one.
      if (this.#set.live === undefined && this.#addition.kinds.length === 0) return () => void (this.#state = 'ended');
      return () => this.#markFirst();
    });
  }

  async #markFirst(): Promise<void> {
    const record = this.#queue.leaving(this.#set.record);
    this.#renewedAt = readClocks();
    try {
      await this.#set.write(
        { ...widened(record, this.#addition), holder: this.#nextMark('writing') },
        this.#run.signal,
      );
    } catch (error) {
      const needsNoRecord = this.#set.live !== undefined && covers(record, this.#addition);
      if (!isApiError(error, 'Forbidden') || !needsNoRecord) throw error;
      this.#run.warn(this.#parent, 'this user may not patch it, so a run that overlaps this one would go unnoticed');
      this.#state = 'unmarked';
    }
    this.#inherited = scopeIn(record);
    this.#known = scopeIn(this.#set.record);
  }

  /** Checks the lock just before each request, since a retry or an object's second write comes later than `confirm`. */
  async #admitWrite(): Promise<void> {
    await this.#renewIfOverdue();
    if (this.#state === 'lost') throw new TakenError();
  }

  async #renewIfOverdue(): Promise<void> {
    const isOverdue = (): boolean =>
      this.#state === 'writing' && readClocks().some((now, index) => now - this.#renewedAt[index]! > TRUSTED_FOR_MS);
    while (isOverdue()) await this.#oneAtATime(() => (isOverdue() ? this.#mark('writing') : undefined));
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
    const sentAt = readClocks();
    if (!(await this.#writeIfHeld((record) => ({ ...record, holder: this.#nextMark(phase) })))) return;
    this.#state = this.#markedAs = phase;
    this.#renewedAt = sentAt;
  }

  #writeIfHeld(change: (record: SetRecord) => SetRecord): Promise<boolean> {
    return retryOnConflict(this.#run.signal, async (conflict) => {
      if (conflict !== undefined) await this.#catchUp();
      return async () => {
        if (this.#state !== 'writing' && this.#state !== 'waiting') return false;
        try {
          await this.#set.write(change(this.#set.record), this.#run.signal);
          return true;
        } catch (error) {
          if (isApiError(error, 'NotFound')) await this.#catchUp();
          if (this.#isMarked) throw error;
          return false;
        }
      };
    });
  }

  async #catchUp(): Promise<void> {
    await this.#set.refresh(this.#run.signal);
    if (this.#isMarked) return;
    this.#wasLostWhileWriting = this.#markedAs === 'writing';
    this.#state = 'lost';
  }

  /** The run's work is done either way, so a failure to write here is only a warning. */
  async #end(leavesMark: boolean): Promise<void> {
    try {
      await this.#oneAtATime(async () => {
        if (!leavesMark) await this.#writeIfHeld((record) => ({ ...this.#narrow(record), holder: undefined }));
        // A run that has deleted the parent finds its mark gone too.
        if (this.#wasLostWhileWriting && this.#addition.kinds.length > 0) this.#holdsElseFail('prune');
        this.#state = 'ended';
      });
      if (this.#wasLostWhileWriting) await this.#recordAgain();
    } catch (error) {
      if (!isKeelsonError(error)) throw error;
      this.#run.warn(this.#parent, `the end of this run could not be recorded: ${error.message}`);
    }
  }

  /** The record is not narrowed if this run outwaited a mark or another run added to it, since that run may still write members. */
  #narrow(record: SetRecord): SetRecord {
    const isSafe = !this.#queue.hasOutwaitedMark && jsonEqual({ ...scopeIn(record) }, { ...this.#known });
    return isSafe ? { ...record, ...this.#narrowed } : record;
  }

  /** Whoever took the set may have narrowed the record before this run's last writes landed. */
  async #recordAgain(): Promise<void> {
    if (this.#addition.kinds.length === 0) return;
    await retryOnConflict(this.#run.signal, async (conflict) => {
      if (conflict !== undefined) await this.#set.refresh(this.#run.signal);
      await this.#queue.awaitFree();
      if (this.#set.live === undefined && this.#set.isCustom) return () => {};
      return () => this.#set.write(widened(this.#set.record, this.#addition), this.#run.signal);
    });
  }

  #holdsElseFail(step: Step): boolean {
    if (this.#state !== 'lost') return true;
    const isKnown = this.#run.failures.some(({ error }) => error instanceof TakenError);
    if (!isKnown) this.#run.fail(this.#parent, step, new TakenError());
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

class TakenError extends KeelsonError {
  constructor() {
    super('a newer run has taken this ApplySet, so this one has stopped');
  }
}

export function widened(record: SetRecord, addition: Addition): SetRecord {
  return { ...record, ...unionOf(record, addition), managers: sortedSet([...record.managers, ...addition.managers]) };
}

function scopeIn({ kinds, namespaces }: SetRecord): SetScope {
  return { kinds, namespaces };
}

/** Ignores a brief outage during a wait. The lock is checked again when the wait ends. */
function unlessTransient(error: unknown): void {
  if (!isKeelsonError(error) || !isTransient(error)) throw error;
}
