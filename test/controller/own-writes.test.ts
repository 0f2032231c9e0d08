import { expect, test } from 'vitest';

import { OwnWrites } from '../../src/controller/reconcile/own-writes.js';

const at = (resourceVersion) => ({ metadata: { resourceVersion } });

test.each([
  ['only the write', '5', '6', false],
  ['an earlier change too, as after a relist', '4', '6', true],
  ['a later change too', '5', '7', true],
])('an event that holds %s, before the reply or after it', async (_, from, to, counts) => {
  const writes = new OwnWrites();
  const event = { type: 'MODIFIED', previous: at(from), object: at(to) };
  const passed = [];
  await writes.record('5', async () => (writes.unlessOwn(event, () => passed.push('before')), at('6')));
  writes.unlessOwn(event, () => passed.push('after'));
  expect(passed).toEqual(counts ? ['before', 'after'] : []);
});

test('an event that came during a failed write counts', async () => {
  const writes = new OwnWrites();
  const passed = [];
  const write = async () => {
    writes.unlessOwn({ type: 'MODIFIED', previous: at('5'), object: at('6') }, () => passed.push('theirs'));
    throw new Error('conflict');
  };
  await expect(writes.record('5', write)).rejects.toThrow('conflict');
  expect(passed).toEqual(['theirs']);
});
