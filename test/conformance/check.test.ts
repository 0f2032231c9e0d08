import { describe, expect, test } from 'vitest';

import { cli } from '../../scripts/project.mjs';
import { run } from '../support/run.js';
import { lacks, shared } from './requirements.js';

describe.skipIf(lacks('shared', 'python3'))('check', () => {
  test(
    "gives a server's verdict on each set of labelled objects, and names the field",
    { timeout: 900_000 },
    async () => {
      const args = ['--named', '90', '--tool', `"${process.execPath}" "${cli}"`, shared('conformance/check')];
      const { stdout, stderr, code } = await run(shared('tools/compare-check'), args);
      expect(code, stdout + stderr).toBe(0);
      expect(stdout).toMatch(/^([1-9]\d*) of \1 sets on target/m);
    },
  );
});
