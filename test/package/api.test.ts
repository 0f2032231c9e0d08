import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { apiReport, publicApi } from '../../scripts/public-api.mjs';

const api = publicApi();

test('the public API is as api/ records it; if it should change, run `npm run api`', () => {
  const recorded = readdirSync(join(root, 'api')).map((file) => [file, readFileSync(join(root, 'api', file), 'utf8')]);
  expect(apiReport(api)).toEqual(Object.fromEntries(recorded));
});

test('every export that is not generated has a doc comment', () => {
  const exports = api.entries.flatMap((entry) => entry.exports).filter(({ isGenerated }) => !isGenerated);
  expect(exports.map(({ name }) => name)).toContain('createClient');
  expect(exports.filter(({ doc }) => doc === '').map(({ name }) => name)).toEqual([]);
});
