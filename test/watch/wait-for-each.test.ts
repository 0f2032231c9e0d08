import { describe, expect, test } from 'vitest';

import { apply } from '../../src/entry/apply.js';
import { isObjectFailedError, waitFor } from '../../src/entry/index.js';
import { followRollout, hasValue, waitForEach } from '../../src/entry/operations.js';
import { failureOf, freshClient } from '../support/cluster.js';
import { deployment } from '../support/objects.js';

const ConfigMap = { apiVersion: 'v1', kind: 'ConfigMap' };
const step = (name, state) => ({ ...ConfigMap, metadata: { name, labels: { job: 'x' } }, data: { state } });
const isDone = hasValue('.data.state', 'done');
const summary = (outcomes) =>
  outcomes.map((each) => `${each.type} ${each.object?.metadata.name ?? each.subject ?? each.error.name}`);

describe('waitForEach', () => {
  test('goes on past an object that times out or cannot be read', async () => {
    const kube = await freshClient();
    await Promise.all([kube.create(step('a', 'busy')), kube.create(step('b', 'done'))]);
    const unknown = { apiVersion: 'none.example/v1', kind: 'Gadget', metadata: { name: 'g' } };
    const told = [];
    const outcomes = await waitForEach(
      kube,
      { named: [step('a'), unknown, step('b')] },
      { until: isDone, timeoutMs: 300, onOutcome: (outcome) => told.push(outcome) },
    );
    expect(summary(outcomes)).toEqual(['timed-out configmap/a', 'failed UnknownKindError', 'met b']);
    expect(told).toEqual(outcomes);
  });

  test('waits for a first match of a selector, and for deletions', async () => {
    const kube = await freshClient();
    const options = { labelSelector: 'job=x', timeoutMs: 30_000 };
    const waiting = waitForEach(kube, { kinds: [ConfigMap] }, { ...options, until: isDone });
    const created = await kube.create(step('a', 'done'));
    expect(summary(await waiting)).toEqual(['met a']);

    const stillThere = await waitForEach(kube, { named: [created] }, { until: 'deleted', timeoutMs: 0 });
    expect(stillThere).toEqual([{ type: 'timed-out', subject: 'configmap/a', reason: 'it still exists' }]);
  });

  test("rejects with its signal's reason", async () => {
    const kube = await freshClient();
    const options = { until: isDone, timeoutMs: 30_000, signal: AbortSignal.timeout(100) };
    expect(await failureOf(waitForEach(kube, { named: [step('a')] }, options))).toBe(options.signal.reason);
  });
});

describe('a rollout', () => {
  const report = (kube, status) => kube.patch(deployment('web'), { subresource: 'status', merge: { status } });

  test('is followed to its end', async () => {
    const kube = await freshClient();
    const web = await kube.create(deployment('web'));
    const counts = { observedGeneration: 1, replicas: 1, updatedReplicas: 1 };
    const reports = [counts, { readyReplicas: 1, availableReplicas: 1 }];
    const messages = [];
    for await (const { message, done } of followRollout(kube, web)) {
      messages.push(message);
      if (!done) await report(kube, reports.shift());
    }
    expect(messages).toEqual([
      'Waiting for deployment spec update to be observed...',
      'Waiting for deployment "web" rollout to finish: 0 of 1 updated replicas are available...',
      'deployment "web" successfully rolled out',
    ]);
  });

  test('past its deadline is an ObjectFailedError in every wait, and a misuse is not', async () => {
    const kube = await freshClient();
    const web = deployment('web');
    await apply(kube, [web]);
    const conditions = [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }];
    await report(kube, { observedGeneration: 1, conditions });
    const errors = [
      await failureOf(followRollout(kube, web).next()),
      await failureOf(waitFor(kube, web, { until: 'ready' })),
      (await failureOf(apply(kube, [web], { wait: true }))).failures[0].error,
    ];
    const object = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web', namespace: kube.namespace } };
    for (const error of errors) expect([isObjectFailedError(error), error.object]).toEqual([true, object]);
    expect(isObjectFailedError(await failureOf(waitFor(kube, web, { until: 'redy' })))).toBe(false);
  });
});
