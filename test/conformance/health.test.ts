import { describe, expect, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { node } from '../support/run.js';
import { lacks, shared } from './requirements.js';

describe.skipIf(lacks('shared'))('healthOf', () => {
  test('meets its targets on both sets of labelled objects', async () => {
    const { stdout, stderr, code } = await node([shared('tools/compare-health'), '--list', root]);
    expect(code, stdout + stderr).toBe(0);
    expect(stdout).toMatch(/^0 targets missed \(known .*; other .*\)$/m);
  });
});
