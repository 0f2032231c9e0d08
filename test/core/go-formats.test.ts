import { expect, test } from 'vitest';

import { lenientDurationNanos } from '../../src/core/formats/strfmt.js';
import { prefixAsName } from '../../src/core/names.js';
import { parseQuantityAsServer } from '../../src/core/quantity.js';
import { shortened } from '../../src/core/text.js';
import { durationMs, durationNanos } from '../../src/core/time.js';

test.each([
  ['1m30.5s', 90_500_000_000n, 90_500_000_000n, 90_500],
  ['1\u03bcs1\u00b5s', 2000n, 2000n, 0.002],
  ['-1s', -1_000_000_000n, -1_000_000_000n, undefined],
  ['0', 0n, 0n, 0],
  ['2', undefined, undefined, 2000],
  ['about 1 day', undefined, 86_400_000_000_000n, undefined],
  ['', undefined, undefined, undefined],
])('the duration %j, to Go, to a schema and to a flag', (text, ...expected) => {
  expect([durationNanos, lenientDurationNanos, durationMs].map((read) => read(text))).toEqual(expected);
});

test('to the server, a quantity with no digits is zero, and an empty one is none', () => {
  expect(['Gi', '-.', 'e3', '1k'].map((text) => String(parseQuantityAsServer(text)))).toEqual(['0', '0', '0', '1k']);
  expect(() => parseQuantityAsServer('')).toThrow('is not a quantity');
});

test('a prefix may end in a dash, but may not be one', () => {
  expect(['web-', 'web', '-'].map(prefixAsName)).toEqual(['wea', 'web', '-']);
});

test('a cut leaves no half of a character', () => {
  expect(['abc', 'abcd', 'ab😀'].map((text) => shortened(text, 3))).toEqual(['abc', 'abc…', 'ab…']);
});
