import pLimit from 'p-limit';

import { AbortScope } from '../../core/async/abort.js';
import { backoffMs, sleep } from '../../core/async/sleep.js';
import { isApiError, isKeelsonError, isUnknownKindError, TimeoutError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { type NotReady, whyStillThere } from '../../status/readiness.js';
import { isTransient } from '../../watch/transient.js';
import type { Progress } from '../options.js';
import type { Item } from '../run/items.js';
import { LiveObjects } from '../run/live-objects.js';
import type { RunContext } from '../run/run.js';
import type { ObjectWatches } from './object-watches.js';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 1500;
const READS_AT_ONCE = 16;
/** Changes that a watch reports within this time are judged together. */
const GATHERING_MS = 25;
/** In one round of this many, one watched object is read as well, since a stalled watch looks like a quiet one. */
const ROUNDS_PER_SPOT_CHECK = 4;

/** What stands in an object's way, and the object as it was last seen. */
export interface Obstacle extends NotReady {
  live?: KubeObject | undefined;
  /** The object is followed for as long as the wait lasts, but does not itself keep the wait going. */
  isPassable?: boolean | undefined;
}

/** Says why the wait for one object must go on, if it must. */
type WhyStillWaiting = (
  live: KubeObject | undefined,
  item: Item,
) => Obstacle | undefined | Promise<Obstacle | undefined>;

export interface PollTerms {
  timeoutMs: number;
  /** What is known of each object before the first read. The poll keeps this map up to date. */
  obstacles?: Map<Item, Obstacle>;
  /** The objects that these cover are not read. */
  watches?: ObjectWatches | undefined;
  /** Asked after each round of reads, and before the poll ends. */
  isCalledOff?: (() => Promise<boolean>) | undefined;
  /** Adds to each report of progress. */
  detailsOf?: (holding: readonly [Item, Obstacle][]) => Partial<Progress>;
}

/**
 * Reads objects again and again, until all pass, one has failed for good, or the time is up. It gives the objects that
 * have not passed, or none if the wait is called off. It needs no watch, since a user who may write an object need not
 * be allowed to watch it.
 */
export async function pollObjects(
  run: Pick<RunContext, 'kube' | 'signal' | 'report'>,
  items: readonly Item[],
  whyStillWaiting: WhyStillWaiting,
  { timeoutMs, obstacles, watches, isCalledOff, detailsOf }: PollTerms,
): Promise<Map<Item, Obstacle>> {
  const awaited =
    obstacles ?? new Map<Item, Obstacle>(items.map((item) => [item, { reason: 'the server has not answered' }]));
  const limit = pLimit(READS_AT_ONCE);
  const scope = new AbortScope(run.signal);
  const expire = (): Error => new TimeoutError('the time is up');
  const deadline = performance.now() + timeoutMs;
  /** Whether a spot check has found a change, and no watch has reported anything since. */
  let areWatchesBehind = false;

  const judge = async (item: Item, live: KubeObject | undefined): Promise<void> => {
    const obstacle = await whyStillWaiting(live, item);
    if (obstacle === undefined) awaited.delete(item);
    else awaited.set(item, { ...obstacle, live });
  };
  const read = async (item: Item, objects: LiveObjects): Promise<void> => {
    try {
      const live = await objects.read(item.target);
      // What a watch has reported meanwhile comes first: it may have seen a Job complete that the read no longer finds.
      if (live === undefined) await judgeSightings();
      const isSettled = !awaited.has(item) || (live === undefined && awaited.get(item)!.failed === true);
      if (!isSettled) await judge(item, live);
    } catch (error) {
      if (scope.signal.aborted || !isKeelsonError(error)) throw error;
      // As with kubectl, a user who may delete an object and not read it is not held up.
      const isOutOfSight = isUnknownKindError(error) || (isApiError(error) && [403, 405].includes(error.code));
      if (isOutOfSight && (await whyStillWaiting(undefined, item)) === undefined) awaited.delete(item);
      else if (awaited.has(item)) awaited.set(item, { reason: error.message, failed: !isTransient(error) });
    }
  };
  const judgeSightings = async (): Promise<void> => {
    for (const { item, live } of watches?.take() ?? []) {
      areWatchesBehind = false;
      await judge(item, live);
    }
  };
  const readRound = async (round: number): Promise<void> => {
    const watched = [...awaited.keys()].filter((item) => watches?.covers(item) && awaited.get(item)!.live);
    const spared = new Set(watched);
    const isSpotCheckDue = round % ROUNDS_PER_SPOT_CHECK === 0;
    if (isSpotCheckDue && areWatchesBehind) watches?.stop();
    const sample = isSpotCheckDue ? watched[(round / ROUNDS_PER_SPOT_CHECK) % watched.length] : undefined;
    const versionOfSample = (): string | undefined => sample && awaited.get(sample)?.live?.metadata.resourceVersion;
    const watchedVersion = versionOfSample();
    if (sample !== undefined) spared.delete(sample);
    const due = [...awaited.keys()].filter((item) => !spared.has(item));
    // A verdict may change with time alone, as when a grace period ends.
    for (const item of spared) await judge(item, awaited.get(item)!.live);
    const objects = new LiveObjects(
      run.kube,
      due.map(({ target }) => target),
      scope.signal,
    );
    await limit.map(due, (item) => read(item, objects));
    areWatchesBehind ||= versionOfSample() !== watchedVersion;
  };

  try {
    for (let round = 0, nextRoundAt = 0; ;) {
      await judgeSightings();
      const isRoundDue = watches === undefined || performance.now() >= nextRoundAt;
      if (isRoundDue) {
        await readRound(++round);
        nextRoundAt = performance.now() + backoffMs(round, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
      }
      const holding = [...awaited].filter(([, { isPassable }]) => !isPassable);
      const [first] = holding;
      const isOver = first === undefined || holding.some(([, { failed }]) => failed);
      if ((isRoundDue || isOver) && (await isCalledOff?.())) return new Map<Item, Obstacle>();
      if (isOver) return awaited;

      const waitingFor = `${qualifiedName(first[0].target)}: ${first[1].reason}`;
      const [done, total] = [items.length - holding.length, items.length];
      run.report({ stage: 'wait', done, total, waitingFor, ...detailsOf?.(holding) });
      // The deadline is set only now, so that each object is read once however short the time is.
      if (round === 1) scope.abortAfter(Math.max(deadline - performance.now(), 0), expire);
      await sleep(watches === undefined ? nextRoundAt - performance.now() : GATHERING_MS, scope.signal);
      await watches?.awaitNews(Math.max(nextRoundAt - performance.now(), 0), scope.signal);
    }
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
