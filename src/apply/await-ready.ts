import { KeelsonError, TimeoutError } from '../core/errors.js';
import type { KubeObject } from '../core/object.js';
import { type NotReady, whyNotReady } from '../watch/readiness.js';
import { getsReadyCondition } from '../watch/ready-condition.js';
import { identityOf, type Item, kindKey } from './items.js';
import type { Outcome } from './outcome.js';
import { troubleOfPods } from './pod-trouble.js';
import { poll } from './poll.js';
import type { RunContext } from './run.js';

/** Waits until what was applied is ready. Each object that is not, when one fails for good or the time is up, fails. */
export async function awaitReady(run: RunContext, applied: Map<Item, Outcome>, timeoutMs: number): Promise<void> {
  const lastCopies = [...new Map([...applied].map((entry) => [identityOf(entry[0].target), entry])).values()];
  const samples = new Map(lastCopies.map(([, { object }]) => [kindKey(object), object]));
  const reporting = new Set<string>();
  await run.limit.map(samples, async ([key, sample]) => {
    if (await getsReadyCondition(run.kube, sample, run.signal)) reporting.add(key);
  });

  const judge = (live: KubeObject | undefined): NotReady | undefined =>
    live === undefined
      ? { reason: 'it was deleted', failed: true }
      : whyNotReady(live, { getsReadyCondition: reporting.has(kindKey(live)) });
  const awaited = lastCopies.filter(([, { object }]) => judge(object) !== undefined).map(([item]) => item);
  const obstacles = [...(await poll(run, awaited, judge, timeoutMs))];
  const hasEndedEarly = obstacles.some(([, { failed }]) => failed);
  // What ended the wait comes first.
  obstacles.sort(([, a], [, b]) => Number(b.failed === true) - Number(a.failed === true));

  const failures = await run.limit.map(obstacles, async ([item, { reason, failed, live }]) => {
    const trouble = live === undefined ? undefined : await troubleOfPods(run.kube, live, run.signal);
    const why = trouble === undefined ? reason : `${reason}; ${trouble}`;
    const error = hasEndedEarly
      ? new KeelsonError(`${failed === true ? 'it will not become ready' : 'it is not ready yet'}: ${why}`)
      : new TimeoutError(`it is not ready after ${timeoutMs / 1000} s: ${why}`);
    return { item, error };
  });
  for (const { item, error } of failures) run.fail(item, 'wait', error);
}
