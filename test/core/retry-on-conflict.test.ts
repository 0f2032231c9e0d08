import { expect, test } from 'vitest';

import { CONTENDED, retryOnConflict, retryWhileContended } from '../../src/core/async/retry-on-conflict.js';
import { ApiError } from '../../src/core/errors.js';

const conflict = new ApiError({ code: 409, reason: 'Conflict' });

test('a write that conflicts is prepared again, with the conflict', async () => {
  const seen = [];
  const result = await retryOnConflict(undefined, (error) => {
    seen.push(error);
    return Promise.resolve(() => (seen.length < 3 ? Promise.reject(conflict) : 'written'));
  });
  expect([result, seen]).toEqual(['written', [undefined, conflict, conflict]]);
});

test.each([
  ['a conflict while preparing', () => Promise.reject(conflict)],
  ['another 409', () => Promise.resolve(() => Promise.reject(new ApiError({ code: 409, reason: 'AlreadyExists' })))],
])('%s is final', async (_, prepare) => {
  let calls = 0;
  await expect(retryOnConflict(undefined, () => (calls++, prepare()))).rejects.toMatchObject({ code: 409 });
  expect(calls).toBe(1);
});

test('only the last allowed attempt is told that it is the last', async () => {
  const seen = [];
  await retryWhileContended(undefined, { maxAttempts: 3, firstWaitMs: 1 }, (isLast) => {
    seen.push(isLast);
    return Promise.resolve(isLast ? 'gave up' : CONTENDED);
  });
  expect(seen).toEqual([false, false, true]);
});
