import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { keelson } from '../support/run.js';
import { lacks, shared } from './requirements.js';

describe.skipIf(lacks('shared'))('keelson build', () => {
  test("prints kustomize's bytes for cluster-api-provider-tinkerbell", async () => {
    const project = shared('conformance/kustomize/real/cluster-api-provider-tinkerbell');
    const { cases } = JSON.parse(readFileSync(join(project, 'cases.json'), 'utf8'));
    expect(cases).toHaveLength(6);
    for (const { root, args, sha256 } of cases) {
      const { stdout, stderr } = await keelson(['build', ...args, root], { cwd: join(project, 'in') });
      expect({ root, stderr, sha256: createHash('sha256').update(stdout).digest('hex') }).toEqual({
        root,
        stderr: '',
        sha256,
      });
    }
  });
});
