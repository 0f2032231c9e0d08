import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';

import { WorkQueue } from '../../src/controller/work-queue.js';
import { seeded } from '../support/properties.js';

beforeEach(() => vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const terms = { concurrency: 1, timeoutMs: Infinity, backoff: { firstMs: 100, maxMs: 1000 } };
const queueOf = (run, options) => new WorkQueue({ ...terms, signal: new AbortController().signal, run, ...options });

test('whatever is added when, a key never runs twice at once, and runs after its last add', async () => {
  const step = fc.record({ name: fc.constantFrom(...Array.from('abcde')), waitMs: fc.nat(20), forget: fc.boolean() });
  const outcome = fc.record({ ms: fc.nat(30), next: fc.constantFrom('rest', 'retry', 'requeue'), afterMs: fc.nat(50) });
  const property = fc.asyncProperty(
    fc.array(step),
    fc.array(outcome),
    fc.integer({ min: 1, max: 3 }),
    async (steps, given, concurrency) => {
      const [outcomes, running, owed, faults] = [[...given], new Set(), new Set(), []];
      const queue = queueOf(
        async ({ name }) => {
          if (running.has(name) || running.add(name).size > concurrency) faults.push(name);
          owed.delete(name);
          const { ms, ...verdict } = outcomes.shift() ?? { ms: 1, next: 'rest' };
          await pause(ms);
          running.delete(name);
          if (verdict.next !== 'rest') owed.add(name);
          return verdict;
        },
        { concurrency },
      );
      for (const { name, waitMs, forget } of steps) {
        if (forget) queue.forget({ name });
        queue.add({ name });
        owed.add(name);
        await vi.advanceTimersByTimeAsync(waitMs);
      }
      await vi.advanceTimersByTimeAsync(60_000);
      expect([faults, [...owed], queue.counts.depth, vi.getTimerCount()]).toEqual([[], [], 0, 0]);
    },
  );
  await fc.assert(property, seeded(200));
});

test('duplicates merge, both in line and during a run, and keys keep their order', async () => {
  const runs = [];
  const queue = queueOf(async ({ name }) => (runs.push(name), await pause(10), { next: 'rest' }));
  for (const name of 'abab') queue.add({ name });
  await vi.advanceTimersByTimeAsync(5);
  for (const name of 'aaacb') queue.add({ name });
  await vi.advanceTimersByTimeAsync(1000);
  expect(runs.join('')).toBe('abca');
});

test('pauses double up to their limit, with jitter, and start over after a success or for a namesake', async () => {
  const times = [];
  const verdicts = [...Array(6).fill({ next: 'retry' }), { next: 'requeue', afterMs: 2 ** 32 }];
  const queue = queueOf(async () => (times.push(Date.now()), verdicts.shift() ?? { next: 'retry' }));
  const expectPauses = (longest) => {
    const shares = longest.map((ms, index) => (times[index + 1] - times[index]) / ms);
    expect(shares.filter((share) => !(share >= 0.49 && share <= 1.02))).toEqual([]);
    return shares;
  };
  queue.add({ name: 'a' });
  await vi.advanceTimersByTimeAsync(2 ** 32 + 10_000);
  const shares = expectPauses([100, 200, 400, 800, 1000, 1000, 2 ** 32, 100]);
  expect(new Set(shares).size).toBeGreaterThan(3);
  expect(shares[6]).toBeCloseTo(1, 6);

  queue.forget({ name: 'a' });
  expect(vi.getTimerCount()).toBe(0);
  times.length = 0;
  queue.add({ name: 'a' });
  await vi.advanceTimersByTimeAsync(1000);
  expectPauses([100, 200]);
  await queue.close();
  expect(vi.getTimerCount()).toBe(0);
});
