import pLimit from 'p-limit';

import { AbortScope } from '../../core/async/abort.js';
import { backoffMs, sleep } from '../../core/async/sleep.js';
import { isApiError, isKeelsonError, isUnknownKindError, TimeoutError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { type NotReady, whyStillThere } from '../../status/readiness.js';
import { isTransient } from '../../watch/transient.js';
import type { Item } from './items.js';
import { LiveObjects } from './live-objects.js';
import type { RunContext } from './run.js';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 1500;
const READS_AT_ONCE = 16;

/** What stands in an object's way, and the object as it was last seen. */
export interface Obstacle extends NotReady {
  live?: KubeObject | undefined;
}

/** Says why the wait for one object must go on, if it must. */
export type Judge = (live: KubeObject | undefined, item: Item) => NotReady | undefined;

/**
 * Reads objects again and again, until all pass, one has failed for good, or the time is up. It gives those that have
 * not passed, or none if it is called off. It polls, since a user who may write an object need not be allowed to watch it.
 */
export async function poll(
  run: Pick<RunContext, 'kube' | 'signal' | 'report'>,
  items: readonly Item[],
  judge: Judge,
  timeoutMs: number,
  isCalledOff?: () => Promise<boolean>,
): Promise<Map<Item, Obstacle>> {
  const awaited = new Map<Item, Obstacle>(items.map((item) => [item, { reason: 'the server has not answered' }]));
  const limit = pLimit(READS_AT_ONCE);
  const scope = new AbortScope(run.signal);
  const expire = (): Error => new TimeoutError('the time is up');
  const deadline = performance.now() + timeoutMs;
  const look = async (item: Item, objects: LiveObjects): Promise<void> => {
    try {
      const live = await objects.read(item.target);
      const obstacle = judge(live, item);
      if (obstacle === undefined) awaited.delete(item);
      else awaited.set(item, { ...obstacle, live });
    } catch (error) {
      if (scope.signal.aborted || !isKeelsonError(error)) throw error;
      // As with kubectl, a user who may delete an object and not read it is not held up.
      const isOutOfSight = isUnknownKindError(error) || (isApiError(error) && [403, 405].includes(error.code));
      if (isOutOfSight && judge(undefined, item) === undefined) awaited.delete(item);
      else awaited.set(item, { reason: error.message, failed: !isTransient(error) });
    }
  };
  try {
    // However short the time, each object is looked at once.
    for (let round = 1; ; round++) {
      const pending = [...awaited.keys()];
      const targets = pending.map(({ target }) => target);
      const objects = new LiveObjects(run.kube, targets, scope.signal);
      await limit.map(pending, (item) => look(item, objects));
      if (await isCalledOff?.()) return new Map();
      const [first] = awaited;
      if (first === undefined || [...awaited.values()].some(({ failed }) => failed)) return awaited;
      const waitingFor = `${qualifiedName(first[0].target)}: ${first[1].reason}`;
      run.report({ stage: 'wait', done: items.length - awaited.size, total: items.length, waitingFor });
      if (round === 1) scope.abortAfter(Math.max(deadline - performance.now(), 0), expire);
      await sleep(backoffMs(round, FIRST_PAUSE_MS, LONGEST_PAUSE_MS), scope.signal);
    }
  } catch (error) {
    run.signal.throwIfAborted();
    if (!scope.signal.aborted) throw error;
    return awaited;
  } finally {
    scope.release();
  }
}

/** A namesake that has taken an object's place is another object. */
export function whyNotGone(live: KubeObject | undefined, { target }: Item): NotReady | undefined {
  if (live === undefined || live.metadata.uid !== (target.metadata.uid ?? live.metadata.uid)) return undefined;
  return { reason: whyStillThere(live) };
}
