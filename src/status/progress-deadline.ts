// A Deployment's ProgressDeadlineExceeded outlasts the rollout that it is about. After a rollback, the controller first
// reports the new generation as observed, and clears the condition only when it sees a replica change.
import { after } from '../core/async/timers.js';
import { valueAt } from '../core/json/field-path.js';
import type { DeepReadonly, ObjectBase } from '../core/object.js';
import { findCondition, type ReportedCondition } from './conditions.js';
import type { Workload } from './workload.js';

/** A condition that still stands when nobody has written the Deployment for this long is not going to be cleared. */
const GRACE_MS = 10_000;

/** A Deployment's Progressing condition, if that says ProgressDeadlineExceeded. */
export function exceededDeadlineOf(deployment: object): ReportedCondition | undefined {
  const condition = findCondition(deployment as Workload, 'Progressing');
  return condition?.reason === 'ProgressDeadlineExceeded' ? condition : undefined;
}

/**
 * What is left of the grace period in which an exceeded progress deadline may be that of an earlier rollout. It is 0 if
 * no deadline is exceeded, or if the controller reported it after the last write by a manager of the Pod template.
 */
export function deadlineGraceLeftMs(object: DeepReadonly<ObjectBase>): number {
  const { generation = 1, managedFields = [] } = object.metadata;
  if (object.apiVersion !== 'apps/v1' || object.kind !== 'Deployment' || generation === 1) return 0;
  const condition = exceededDeadlineOf(object);
  if (typeof condition?.lastUpdateTime !== 'string') return 0;

  const lastWriteOf = (entries: typeof managedFields): number =>
    Math.max(...entries.flatMap(({ time }) => (time ? Date.parse(time) : [])));
  const authors = managedFields.filter(({ fieldsV1 }) => valueAt(fieldsV1, ['f:spec', 'f:template']));
  if (Date.parse(condition.lastUpdateTime) > lastWriteOf(authors)) return 0;
  return Math.max(lastWriteOf(managedFields) + GRACE_MS - Date.now(), 0);
}

/** Has a wait test a Deployment again when the grace period of its deadline ends, since no watch event marks that moment. */
export class DeadlineRechecks {
  readonly #onFailure: (error: unknown) => void;
  readonly #cancels = new Map<string, () => void>();

  /** `onFailure` is given what a judgement throws. */
  constructor(onFailure: (error: unknown) => void) {
    this.#onFailure = onFailure;
  }

  /** Replaces any earlier recheck. Call it before testing the object, or the grace period could end in between. */
  schedule(object: DeepReadonly<ObjectBase>, judge: () => unknown): void {
    this.cancel(object);
    const graceLeftMs = deadlineGraceLeftMs(object);
    if (graceLeftMs === 0) return;
    const recheck = (): void => {
      this.schedule(object, judge);
      Promise.resolve().then(judge).catch(this.#onFailure);
    };
    this.#cancels.set(object.metadata.uid, after(graceLeftMs, recheck));
  }

  cancel({ metadata: { uid } }: DeepReadonly<ObjectBase>): void {
    this.#cancels.get(uid)?.();
    this.#cancels.delete(uid);
  }

  release(): void {
    for (const cancel of this.#cancels.values()) cancel();
  }
}
