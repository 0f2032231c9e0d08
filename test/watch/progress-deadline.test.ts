import { expect, test } from 'vitest';

import { apply } from '../../src/entry/apply.js';
import { waitFor, whyNotReady } from '../../src/entry/index.js';
import { rolloutStatus, waitForEach } from '../../src/entry/operations.js';
import { failureOf, freshClient } from '../support/cluster.js';
import { deployment } from '../support/objects.js';
import { keelson } from '../support/run.js';

const web = (image) => deployment('web', [{ name: 'app', image }]);
const report = (kube, status) => kube.patch(web(), { subresource: 'status', merge: { status } });
const exceededAt = (lastUpdateTime) => [
  { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded', lastUpdateTime },
];

/** Leaves a Deployment as its controller does just after a rollback: observed, with the failed rollout's condition. */
async function rolledBack() {
  const kube = await freshClient();
  await apply(kube, [web('bad')]);
  await report(kube, { observedGeneration: 1, conditions: exceededAt(new Date(Date.now() - 1000)) });
  await apply(kube, [web('good')]);
  return [kube, await report(kube, { observedGeneration: 2 })];
}

const waits = (kube) => [
  apply(kube, [web('good')], { wait: { timeoutMs: 40_000 } }),
  waitFor(kube, web(), { until: 'ready', timeoutMs: 40_000 }),
  waitFor(kube, web(), { until: (live) => rolloutStatus(live).done, timeoutMs: 40_000 }),
  waitForEach(kube, { named: [web()] }, { until: 'ready', timeoutMs: Infinity }).then(([{ type, error }]) => {
    if (type !== 'met') throw error;
  }),
  keelson(['rollout', 'status', 'deploy/web', '-n', kube.namespace, '--timeout=40s']).then(({ code, stderr }) => {
    if (code !== 0) throw new Error(stderr);
  }),
];

test("an earlier rollout's deadline fails no wait", async () => {
  const [kube, live] = await rolledBack();
  expect([whyNotReady(live).failed, rolloutStatus(live).done]).toEqual([undefined, false]);
  const counts = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
  const cleared = new Promise((resolve) => setTimeout(resolve, 1500)).then(() =>
    report(kube, { ...counts, conditions: [] }),
  );
  await Promise.all([...waits(kube), cleared]);
});

test('a deadline that the controller never clears fails each wait before its time is up', async () => {
  const [kube] = await rolledBack();
  for (const { message } of await Promise.all(waits(kube).map(failureOf)))
    expect(message).toMatch(/will not become ready|exceeded its progress deadline/);
});

test('a deadline that was exceeded after the last change fails at once', async () => {
  const [kube] = await rolledBack();
  const live = await report(kube, { conditions: exceededAt(new Date(Date.now() + 2000)) });
  expect(whyNotReady(live).failed).toBe(true);
  expect(() => rolloutStatus(live)).toThrow('exceeded its progress deadline');
});
