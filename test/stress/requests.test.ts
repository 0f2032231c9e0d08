import { expect, onTestFinished, test } from 'vitest';

import { isApiError, KeelsonError, watch } from '../../src/entry/index.js';
import { startControlPlane } from '../../src/testing/control-plane.js';
import { clientFor } from '../support/cluster.js';
import { ConfigMap, named, Secret } from '../support/objects.js';

const [REQUESTS, AT_ONCE, WATCHES] = [10_000, 200, 300];

/** One request in ten makes an object with a generated name, so a write that took effect twice would leave two. */
async function load(kube, round, onRequest = async () => {}) {
  const outcomes = [];
  let next = 0;
  const work = async () => {
    for (let index = next++; index < REQUESTS; index = next++) {
      const metadata = { generateName: 'w-', labels: { round, index: String(index) } };
      const call = index % 10 === 0 ? kube.create({ ...ConfigMap, metadata }) : kube.get(Secret, { name: 'watched' });
      outcomes[index] = await call.catch((error) => error);
      await onRequest(index, outcomes[index]);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  const { items } = await kube.list(ConfigMap, { labelSelector: { round } });
  return { outcomes, stored: items.map(({ metadata }) => Number(metadata.labels.index)) };
}

test('10,000 requests beside 300 watches all end, through a restart too, and no write lands twice', async () => {
  const plane = await startControlPlane();
  onTestFinished(() => plane.stop());
  const kube = clientFor(plane.kubeconfig);
  const watched = await kube.create(named(Secret, 'watched'));
  const watches = Array.from({ length: WATCHES }, () => watch(kube, Secret));
  await Promise.all(watches.map((events) => events.next()));
  const deletions = Promise.all(watches.map((events) => events.next()));

  const calm = await load(kube, 'calm');
  expect(calm.outcomes.filter((outcome) => outcome instanceof Error)).toEqual([]);
  expect(calm.stored).toHaveLength(REQUESTS / 10);

  let restarted;
  const { outcomes, stored } = await load(kube, 'restart', async (index, outcome) => {
    if (index === REQUESTS / 2) restarted = plane.restart();
    // Or all the rest would fail before the server is back.
    if (outcome instanceof Error) await restarted;
  });
  const failures = outcomes.filter((outcome) => outcome instanceof Error);
  expect(failures.length).toBeGreaterThan(0);
  expect(failures.length).toBeLessThanOrEqual(AT_ONCE);
  expect(failures.filter((error) => !(error instanceof KeelsonError) || isApiError(error, 'AlreadyExists'))).toEqual(
    [],
  );
  expect(new Set(stored).size).toBe(stored.length);
  const acknowledged = outcomes.flatMap((outcome, index) => (outcome.kind === 'ConfigMap' ? index : []));
  expect(stored).toEqual(expect.arrayContaining(acknowledged));

  await kube.delete(watched);
  expect((await deletions).map(({ value }) => value.type)).toEqual(Array(WATCHES).fill('DELETED'));
}, 300_000);
