import { expect, test } from 'vitest';

import { freshClient } from '../support/cluster.js';
import { seeded } from '../support/properties.js';
import { compareWithLibraries } from '../support/random/library-comparison.js';

test('the server agrees with the libraries on 500 random schemas', { timeout: 3_600_000 }, async () => {
  const counts = await compareWithLibraries(await freshClient(), seeded(500));
  console.log(counts);
  expect(counts.refused).toBeLessThan(counts.schemas / 3);
  expect(Math.min(counts.valid, counts.invalid)).toBeGreaterThan(counts.schemas);
});
