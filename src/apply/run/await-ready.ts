import { KeelsonError, ObjectFailedError, TimeoutError } from '../../core/errors.js';
import type { KubeObject } from '../../core/object.js';
import { type NotReady, whyNotReady } from '../../status/readiness.js';
import { getsReadyCondition } from '../../watch/wait/ready-condition.js';
import { timeoutOf, type Wait } from '../options.js';
import type { SetLock } from '../prune/apply-set/lock.js';
import type { Applied } from './applied.js';
import { type Item, kindKey } from './items.js';
import { failOvertaken, whyOvertaken } from './overtaken.js';
import { troubleOfPods } from './pod-trouble.js';
import { pollObjects } from './poll-objects.js';
import type { RunContext } from './run.js';

type ReadinessTest = (live: KubeObject) => NotReady | undefined;

/**
 * Waits until the applied objects are ready. The wait ends early when one of them fails for good. Each object that is not
 * ready at the end is recorded as a failure of the run. So is a workload whose Pod template another writer has replaced,
 * since its rollout is then no longer this run's.
 */
export async function awaitReady(
  run: RunContext,
  applied: readonly Applied[],
  wait: Wait,
  lock: SetLock | undefined,
): Promise<void> {
  const timeoutMs = timeoutOf(wait);
  const whyUnready = await readinessTestFor(run, applied);
  const unready = applied.filter(({ outcome }) => whyUnready(outcome.object) !== undefined);
  const awaited = new Map(unready.map((each) => [each.item, each]));
  if (awaited.size === 0) return;
  const overtaken = new Set<Item>();
  const judge = (live: KubeObject | undefined, item: Item): NotReady | undefined => {
    if (live === undefined) return { reason: 'it was deleted', failed: true };
    const reason = whyOvertaken(awaited.get(item)!, live);
    if (reason === undefined) return whyUnready(live);
    overtaken.add(item);
    return { reason, failed: true };
  };
  await lock?.pause();
  const isCalledOff = lock && (async (): Promise<boolean> => !(await lock.isKept()));
  const obstacles = [...(await pollObjects(run, [...awaited.keys()], judge, timeoutMs, isCalledOff))];
  const hasEndedEarly = obstacles.some(([, { failed }]) => failed);
  // What ended the wait comes first.
  obstacles.sort(([, a], [, b]) => Number(b.failed === true) - Number(a.failed === true));

  const failures = await run.limit.map(obstacles, async ([item, { reason, failed, live }]) => {
    if (overtaken.has(item)) return { item, error: new KeelsonError(reason) };
    const trouble = live === undefined ? undefined : await troubleOfPods(run.kube, live, run.signal);
    const why = trouble === undefined ? reason : `${reason}; ${trouble}`;
    if (failed === true) return { item, error: failedError(`it will not become ready: ${why}`, live) };
    const error = hasEndedEarly
      ? new KeelsonError(`it is not ready yet: ${why}`)
      : new TimeoutError(`it is not ready after ${timeoutMs / 1000} s: ${why}`);
    return { item, error };
  });
  for (const { item, error } of failures) run.fail(item, 'wait', error);
  // A workload that was ready early has not been looked at since.
  if (run.failures.length === 0) await failOvertaken(run, applied, 'wait');
}

/** An object that was deleted, or could not be read, has not itself reported a failure. */
function failedError(message: string, live: KubeObject | undefined): KeelsonError {
  return live === undefined ? new KeelsonError(message) : new ObjectFailedError(message, live);
}

/** Whether `awaitReady` would return at once. */
export async function areAllReady(run: RunContext, applied: readonly Applied[]): Promise<boolean> {
  const whyUnready = await readinessTestFor(run, applied);
  return applied.every(({ outcome }) => whyUnready(outcome.object) === undefined);
}

async function readinessTestFor(run: RunContext, applied: readonly Applied[]): Promise<ReadinessTest> {
  const samples = new Map(applied.map(({ outcome: { object } }) => [kindKey(object), object]));
  const reporting = new Set<string>();
  await run.limit.map(samples, async ([key, sample]) => {
    if (await getsReadyCondition(run.kube, sample, run.signal)) reporting.add(key);
  });
  return (live) => whyNotReady(live, { getsReadyCondition: reporting.has(kindKey(live)) });
}
