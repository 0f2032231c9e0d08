// What one wait makes of each state of an applied object.
import { valueAt } from '../../core/json/field-path.js';
import { groupKindOf } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import type { Applied } from '../run/applied.js';
import type { Item } from '../run/items.js';
import { whyOvertaken } from '../run/overtaken.js';
import type { Obstacle } from './poll-objects.js';
import type { Readiness } from './readiness.js';

/** How long the controller of a new custom object is given to write a first status, before the object is passed over. */
const FIRST_STATUS_MS = 2000;

export class Verdicts {
  /** The workloads whose Pod template another writer has replaced. */
  readonly overtaken: Set<Item> = new Set();
  readonly #readiness: Readiness;
  readonly #applied: Map<Item, Applied>;
  readonly #firstStatusDueAt: number;
  /** An object that has been ready once stays so, since a Job may be gone soon after it completes. */
  readonly #wereReady = new Set<Item>();
  readonly #areUnknown = new Set<Item>();

  constructor(readiness: Readiness, applied: readonly Applied[], timeoutMs: number) {
    this.#readiness = readiness;
    this.#applied = new Map(applied.map((each) => [each.item, each]));
    this.#firstStatusDueAt = performance.now() + Math.min(FIRST_STATUS_MS, timeoutMs);
  }

  /** Whether an object had no verdict when it was last judged. Such an object never fails a wait. */
  isUnknown(item: Item): boolean {
    return this.#areUnknown.has(item);
  }

  async obstacleOf(live: KubeObject | undefined, item: Item): Promise<Obstacle | undefined> {
    const applied = this.#applied.get(item)!;
    if (live === undefined) return this.#whyNotDone(applied);
    const overtaking = whyOvertaken(applied, live);
    if (overtaking !== undefined) {
      this.overtaken.add(item);
      this.#areUnknown.delete(item);
      return { reason: overtaking, failed: true };
    }
    if (this.#wereReady.has(item)) return undefined;

    const { state, reason } = await this.#readiness.healthOf(isExpiring(applied) ? withoutDeletion(live) : live);
    if (state === 'unknown') this.#areUnknown.add(item);
    else this.#areUnknown.delete(item);
    if (state === 'ready') return void this.#wereReady.add(item);
    if (state !== 'unknown') return { reason, failed: state === 'failed' };
    const isStatusDue =
      applied.before === undefined &&
      live['status'] === undefined &&
      performance.now() < this.#firstStatusDueAt &&
      (await this.#readiness.facts.hasStatusSubresource(live));
    return { reason, isPassable: !isStatusDue };
  }

  async #whyNotDone(applied: Applied): Promise<Obstacle | undefined> {
    if (this.#wereReady.has(applied.item) || this.isUnknown(applied.item)) return undefined;
    if (!isExpiring(applied)) return { reason: 'it was deleted', failed: true };
    if (await this.#readiness.facts.hasCompleted(applied.outcome.object)) return undefined;
    return { reason: 'it was deleted before it was seen to complete; raise its ttlSecondsAfterFinished', failed: true };
  }
}

/** Whether an object is a Job that the cluster deletes once it has finished. */
function isExpiring({ outcome: { object } }: Applied): boolean {
  const hasTtl = valueAt(object, ['spec', 'ttlSecondsAfterFinished']) !== undefined;
  return groupKindOf(object) === 'Job.batch' && hasTtl && !object.metadata.deletionTimestamp;
}

function withoutDeletion(live: KubeObject): KubeObject {
  const { deletionTimestamp: _deletionTimestamp, ...metadata } = live.metadata;
  return { ...live, metadata };
}
