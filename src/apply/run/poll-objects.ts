import pLimit from 'p-limit';

import { AbortScope } from '../../core/async/abort.js';
import { poll } from '../../core/async/poll.js';
import { isApiError, isKeelsonError, isUnknownKindError, TimeoutError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { type NotReady, whyStillThere } from '../../status/readiness.js';
import { isTransient } from '../../watch/transient.js';
import type { Item } from './items.js';
import { LiveObjects } from './live-objects.js';
import type { RunContext } from './run.js';

const PAUSES = { firstPauseMs: 100, longestPauseMs: 1500 };
const READS_AT_ONCE = 16;

/** What stands in an object's way, and the object as it was last seen. */
export interface Obstacle extends NotReady {
  live?: KubeObject | undefined;
}

/** Says why the wait for one object must go on, if it must. */
type WhyStillWaiting = (live: KubeObject | undefined, item: Item) => NotReady | undefined;

/**
 * Reads objects again and again, until all pass, one has failed for good, or the time is up. It gives the objects that
 * have not passed, or none if `isCalledOff` says so. It polls, since a user who may write an object need not be allowed
 * to watch it.
 */
export async function pollObjects(
  run: Pick<RunContext, 'kube' | 'signal' | 'report'>,
  items: readonly Item[],
  whyStillWaiting: WhyStillWaiting,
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
      const obstacle = whyStillWaiting(live, item);
      if (obstacle === undefined) awaited.delete(item);
      else awaited.set(item, { ...obstacle, live });
    } catch (error) {
      if (scope.signal.aborted || !isKeelsonError(error)) throw error;
      // As with kubectl, a user who may delete an object and not read it is not held up.
      const isOutOfSight = isUnknownKindError(error) || (isApiError(error) && [403, 405].includes(error.code));
      if (isOutOfSight && whyStillWaiting(undefined, item) === undefined) awaited.delete(item);
      else awaited.set(item, { reason: error.message, failed: !isTransient(error) });
    }
  };
  try {
    return await poll({ ...PAUSES, signal: scope.signal }, async (round) => {
      const pending = [...awaited.keys()];
      const targets = pending.map(({ target }) => target);
      const objects = new LiveObjects(run.kube, targets, scope.signal);
      await limit.map(pending, (item) => look(item, objects));
      if (await isCalledOff?.()) return new Map<Item, Obstacle>();
      const [first] = awaited;
      if (first === undefined || [...awaited.values()].some(({ failed }) => failed)) return awaited;
      const waitingFor = `${qualifiedName(first[0].target)}: ${first[1].reason}`;
      run.report({ stage: 'wait', done: items.length - awaited.size, total: items.length, waitingFor });
      // The deadline is set only now, so that each object is read once however short the time is.
      if (round === 1) scope.abortAfter(Math.max(deadline - performance.now(), 0), expire);
      return undefined;
    });
  } catch (error) {
    run.signal.throwIfAborted();
    if (!scope.signal.aborted) throw error;
    return awaited;
  } finally {
    scope.release();
  }
}

/** Says why the wait for a deletion must go on. An object of the same name with another uid is a new one, and does not count. */
export function whyNotGone(live: KubeObject | undefined, { target }: Item): NotReady | undefined {
  if (live === undefined || live.metadata.uid !== (target.metadata.uid ?? live.metadata.uid)) return undefined;
  return { reason: whyStillThere(live) };
}
