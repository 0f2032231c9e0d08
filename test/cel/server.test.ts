import { expect, test } from 'vitest';

import { ownOutcome, serverOutcomes } from '../support/cel.js';
import { freshClient } from '../support/cluster.js';
import { EXPRESSIONS } from './expressions.js';
import { SCHEMA, SELF } from './sample.js';

test.each(Object.entries(EXPRESSIONS))('keelson and the server agree on %s', async (_, byOutcome) => {
  const expected = Object.entries(byOutcome).flatMap(([outcome, rules]) => rules.map((rule) => [rule, outcome]));
  const rules = Object.values(byOutcome).flat();
  const ofServer = await serverOutcomes(await freshClient(), rules, SCHEMA, SELF);
  expect(rules.map((rule) => [rule, ofServer.get(rule)![0]])).toEqual(expected);
  expect(rules.map((rule) => [rule, ownOutcome(rule, SCHEMA, SELF)])).toEqual(expected);
});
