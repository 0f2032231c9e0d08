import { expect, test } from 'vitest';

import { freshClient } from '../support/cluster.js';
import { seeded } from '../support/properties.js';
import { CustomComparison } from '../support/random/custom-comparison.js';

// The four run at once, since the server delays each create in a kind's first seconds.
test('check agrees with the server on random CRDs, objects, formats and updates', async () => {
  const { seed, numRuns } = seeded(180);
  const comparisons = await Promise.all(
    (['crds', 'creates', 'formats', 'updates'] as const).map(async (part) => {
      const comparison = new CustomComparison(await freshClient({ onWarning: () => {} }), seed);
      await comparison[part](numRuns);
      return comparison;
    }),
  );
  for (const { accepted, refused, falseFindings, misses } of comparisons) {
    expect(Math.min(accepted, refused)).toBeGreaterThan(numRuns / 5);
    expect(falseFindings).toEqual([]);
    expect(misses.length, misses.join('\n')).toBeLessThanOrEqual(Math.ceil(refused / 100));
  }
});
