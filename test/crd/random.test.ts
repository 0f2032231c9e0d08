import { expect, test } from 'vitest';

import { freshClient } from '../support/cluster.js';
import { seeded } from '../support/properties.js';
import { compareWithLibraries } from '../support/random/library-comparison.js';

test('a random schema is refused, or the server does with each value what the library does', async () => {
  const { schemas, refused, valid, invalid } = await compareWithLibraries(await freshClient(), seeded(36));
  expect(refused).toBeLessThan(schemas / 2);
  expect(Math.min(valid, invalid)).toBeGreaterThan(schemas);
});
