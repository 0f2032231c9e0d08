// What `waitFor` can wait for.
import type { Client } from '../../client/client.js';
import { KeelsonError, ObjectFailedError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import type { DeadlineRechecks } from '../../status/progress-deadline.js';
import { whyNotReady, whyStillThere } from '../../status/readiness.js';
import { type Change, keyOf } from '../reflector/store.js';
import { getsReadyCondition } from './ready-condition.js';

/** What a wait asks of an object that exists: a function that returns true, or `'ready'` for its kind's usual test. */
export type WaitTest<Read = KubeObject> =
  | 'ready'
  | ((object: Read) => boolean | undefined | Promise<boolean | undefined>);

/** Says why an object does not pass the test, or gives `undefined` if it does. It throws if the object never will. */
export type WhyUnmet = (object: KubeObject) => Promise<string | undefined>;

export function checkUntil(until: unknown): void {
  if (typeof until !== 'function' && until !== 'ready' && until !== 'deleted')
    throw new KeelsonError(`"until" must be a function, 'ready' or 'deleted'`);
}

export function whyUnmetOf(kube: Client, test: WaitTest, signal: AbortSignal): WhyUnmet {
  if (test !== 'ready') return async (object) => ((await test(object)) ? undefined : 'the condition is not met');
  let isConditionDue: boolean | undefined;
  return async (object) => {
    const strict = whyNotReady(object, { getsReadyCondition: true });
    // The CRD is read only when the verdict depends on whether a Ready condition will come.
    if (strict !== undefined && whyNotReady(object) === undefined) {
      isConditionDue ??= await getsReadyCondition(kube, object, signal);
      if (!isConditionDue) return undefined;
    }
    if (strict?.failed === true)
      throw new ObjectFailedError(`${qualifiedName(object)} will not become ready: ${strict.reason}`, object);
    return strict?.reason;
  };
}

export interface Goal {
  /** Takes the next changes. It throws if the goal can no longer be reached. */
  advance(changes: readonly Change<KubeObject>[]): Promise<void> | void;
  /** What is still missing, if anything. */
  obstacle(): string | undefined;
}

/** The objects that are in the way, each with its reason. */
class Obstacles {
  readonly #areNamed: boolean;
  readonly reasons = new Map<string, string>();

  constructor(areNamed: boolean) {
    this.#areNamed = areNamed;
  }

  set(key: string, object: KubeObject, reason: string): void {
    this.reasons.set(key, this.#areNamed ? `${qualifiedName(object)}: ${reason}` : reason);
  }

  summary(): string | undefined {
    const [first] = this.reasons.values();
    return this.reasons.size > 1 ? `${first} (and ${this.reasons.size - 1} more)` : first;
  }
}

/** Enough objects exist, and each passes a test. */
export class PresenceGoal implements Goal {
  readonly #isSelection: boolean;
  readonly #whyNot: WhyUnmet;
  readonly #atLeast: number;
  readonly #rechecks: DeadlineRechecks;
  readonly #objects = new Map<string, KubeObject>();
  readonly #obstacles: Obstacles;
  #onReachedByRecheck = (): void => {};
  /** Resolves if a recheck, which comes with no change to `advance` by, removes the last obstacle. */
  readonly reachedByRecheck: Promise<void> = new Promise((resolve) => (this.#onReachedByRecheck = resolve));

  constructor(isSelection: boolean, whyNot: WhyUnmet, atLeast: number, rechecks: DeadlineRechecks) {
    this.#isSelection = isSelection;
    this.#whyNot = whyNot;
    this.#atLeast = atLeast;
    this.#rechecks = rechecks;
    this.#obstacles = new Obstacles(isSelection);
  }

  async advance(changes: readonly Change<KubeObject>[]): Promise<void> {
    for (const { type, entry } of changes) {
      const key = keyOf(entry);
      if (type === 'DELETED') this.#objects.delete(key);
      else this.#objects.set(key, entry.object);
      if (type === 'DELETED') this.#rechecks.cancel(entry.object);
      else this.#rechecks.schedule(entry.object, () => this.#recheck(key, entry.object));
      this.#obstacles.set(key, entry.object, 'the test has not returned');
      const reason = type === 'DELETED' ? undefined : await this.#whyNot(entry.object);
      if (reason === undefined) this.#obstacles.reasons.delete(key);
      else this.#obstacles.set(key, entry.object, reason);
    }
  }

  async #recheck(key: string, object: KubeObject): Promise<void> {
    if ((await this.#whyNot(object)) !== undefined || this.#objects.get(key) !== object) return;
    this.#obstacles.reasons.delete(key);
    if (this.obstacle() === undefined) this.#onReachedByRecheck();
  }

  obstacle(): string | undefined {
    const { size } = this.#objects;
    if (size >= this.#atLeast) return this.#obstacles.summary();
    if (!this.#isSelection) return 'it does not exist';
    return size === 0 ? 'nothing matches' : `only ${size} of at least ${this.#atLeast} exist`;
  }

  objects(): KubeObject[] {
    return [...this.#objects.values()];
  }
}

/** The objects that existed at the start are gone. A later object of the same name does not count. */
export class DeletionGoal implements Goal {
  readonly #uid: string | undefined;
  readonly #obstacles: Obstacles;
  #hasStarted = false;

  constructor(isSelection: boolean, uid: string | undefined) {
    this.#uid = uid;
    this.#obstacles = new Obstacles(isSelection);
  }

  advance(changes: readonly Change<KubeObject>[]): void {
    const { reasons } = this.#obstacles;
    for (const { type, entry } of changes) {
      const key = keyOf(entry);
      const isAwaited = this.#hasStarted ? reasons.has(key) : !this.#uid || this.#uid === entry.uid;
      if (type === 'DELETED') reasons.delete(key);
      else if (isAwaited) this.#obstacles.set(key, entry.object, whyStillThere(entry.object));
    }
    this.#hasStarted = true;
  }

  obstacle(): string | undefined {
    return this.#obstacles.summary();
  }
}
