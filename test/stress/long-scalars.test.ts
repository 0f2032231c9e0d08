import { expect, test } from 'vitest';

import { parse, stringify } from '../../src/entry/yaml.js';

test.each(['a', '1:', '0', ' a', '\n', '"\t'])('a very long run of %j survives', (piece) => {
  const text = piece.repeat(7e6 / piece.length);
  expect(parse(stringify({ text })).text === text).toBe(true);
});
