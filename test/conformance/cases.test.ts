import { describe, expect, test } from 'vitest';

import { cli, root } from '../../scripts/project.mjs';
import { glob } from '../../src/manifests/glob.js';
import { run } from '../support/run.js';
import { lacks, shared } from './requirements.js';

const PATTERNS = [
  'delete/*.sh',
  'write/*.sh',
  'connect/*.sh',
  'build/*.sh',
  'deploy/*.sh',
  'lint/*.sh',
  'client-node/*.sh',
];
const PROGRAMS = [
  'kubectl',
  'kustomize',
  'helm',
  'python3',
  'jq',
  'openssl',
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
];

describe.skipIf(lacks('shared', ...PROGRAMS))('the cases', () => {
  test.each(PATTERNS)('%s all pass', { timeout: 1_800_000 }, async (pattern) => {
    const cases = glob(pattern, shared('conformance/cases')).map((path) => shared('conformance/cases', path));
    expect(cases).not.toEqual([]);
    const args = ['--tool', `"${process.execPath}" "${cli}"`, '--package', root, ...cases];
    const { stdout, code } = await run(shared('tools/run-cases'), args);
    expect([stdout, code]).toEqual([`${cases.length} passed, 0 failed\n`, 0]);
  });
});
