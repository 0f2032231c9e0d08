import { readdirSync } from 'node:fs';

import { describe, expect, test } from 'vitest';

import { cli, root } from '../../scripts/project.mjs';
import { run } from '../support/run.js';
import { lacks, shared } from './requirements.js';

const FOLDERS = ['delete', 'write', 'connect'];
const PROGRAMS = [
  'kubectl',
  'kustomize',
  'python3',
  'jq',
  'openssl',
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
];

describe.skipIf(lacks('shared', ...PROGRAMS))('the cases', () => {
  test.each(FOLDERS)('in %s all pass', { timeout: 1_800_000 }, async (folder) => {
    const names = readdirSync(shared('conformance/cases', folder)).filter((name) => name.endsWith('.sh'));
    const cases = names.map((name) => shared('conformance/cases', folder, name));
    const args = ['--tool', `"${process.execPath}" "${cli}"`, '--package', root, ...cases];
    const { stdout, code } = await run(shared('tools/run-cases'), args);
    expect([stdout, code]).toEqual([`${cases.length} passed, 0 failed\n`, 0]);
  });
});
