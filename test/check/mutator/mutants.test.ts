import { join } from 'node:path';

import { expect, test } from 'vitest';

import { freshClient } from '../../support/cluster.js';
import { seeded } from '../../support/properties.js';
import { expectVerdict } from '../../support/verdicts.js';
import { mutatorFrom, seededChoices } from './mutate.js';
import { isCaught, isNamed, report, scoreOf, shareOf } from './score.js';
import { readSeeds, runTrials } from './trials.js';

const seeds = readSeeds(join(import.meta.dirname, 'seeds'));

test.each(seeds)('the seed $kind $metadata.name is valid', (object) => expectVerdict(object, undefined));

test('a seed number always gives the same mutants, and another gives others', () => {
  const mutantsOf = (seed: number) =>
    seeds.map((object) => ({ object, changed: [] })).map(mutatorFrom(seededChoices(seed)));
  expect(mutantsOf(1)).toEqual(mutantsOf(1));
  expect(mutantsOf(1)).not.toEqual(mutantsOf(2));
});

test('check agrees with the server on mutants', async () => {
  const { seed, numRuns: count } = seeded(600);
  const trials = await runTrials(await freshClient({ onWarning: () => {} }), seeds, { count, seed });
  const { accepted, refusedByRules, caught, falseErrors, undecided, thrown } = scoreOf(trials);
  expect(Math.min(accepted.length, refusedByRules.length)).toBeGreaterThan(count / 4);
  expect(falseErrors.length, report(trials)).toBe(0);
  expect(thrown.length, report(trials)).toBe(0);
  expect(undecided.length, report(trials)).toBeLessThan(count * 0.05);
  expect(shareOf(refusedByRules, isCaught), report(trials)).toBeGreaterThanOrEqual(0.95);
  expect(shareOf(caught, isNamed), report(trials)).toBeGreaterThanOrEqual(0.95);
});
