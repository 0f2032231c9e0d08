import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect } from 'vitest';

import { binOf, root } from '../../scripts/project.mjs';
import { apply } from '../../src/entry/apply.js';
import * as v0 from '../../src/entry/client-node-v0.js';
import * as current from '../../src/entry/client-node.js';
import { parse } from '../../src/entry/yaml.js';
import { adminEntries, freshClient, kubeconfigWith } from './cluster.js';
import { projectWith } from './consumer.js';
import { definition } from './objects.js';
import { node } from './run.js';

/**
 * The two client-node entries, so that one test can run against each. `call` takes an operation's parameters by name,
 * in the order of 0.22, and returns its result. `unwrap` returns the result of a call that is written alike in both.
 */
export const ENTRIES = [
  { entry: 'current', k8s: current, call: (api, name, values) => api[name](values), unwrap: (result) => result },
  {
    entry: 'v0',
    k8s: v0,
    call: async (api, name, values) => (await api[name](...Object.values(values))).body,
    unwrap: async (result) => (await result).body,
  },
];

export function configOf(k8s, path) {
  const config = new k8s.KubeConfig();
  config.loadFromFile(path);
  return config;
}

/** A KubeConfig for a new namespace of the real API server, and keelson's own client for the same. */
export async function freshConfig(k8s) {
  const kube = await freshClient();
  const path = kubeconfigWith({ ...adminEntries(), namespace: kube.namespace });
  const kc = configOf(k8s, path);
  return { kube, kc, path, namespace: kube.namespace, core: kc.makeApiClient(k8s.CoreV1Api) };
}

export const programText = (entry) => readFileSync(join(root, `test/client-node/programs/${entry}.ts`), 'utf8');

export async function expectToCompile(cwd, args) {
  const flags = ['--ignoreConfig', '--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node'];
  const typeRoots = ['--typeRoots', join(root, 'node_modules/@types')];
  const { stdout, code } = await node([binOf('typescript', 'tsc'), ...flags, ...typeRoots, ...args], { cwd });
  expect({ stdout, code }).toEqual({ stdout: '', code: 0 });
}

const RUNNERS = {
  'run.mjs': `import { main } from './program.mjs'; import { parse } from 'yaml';
    console.log(JSON.stringify(await main('definition.yaml', parse)));`,
  'run.cjs': `require('./program.cjs').main('definition.yaml', require('yaml').parse)
    .then((result) => console.log(JSON.stringify(result)));`,
  'run.test.js': `test('it runs', async () => {
    const result = await require('./program.cjs').main('definition.yaml', require('yaml').parse);
    process.stdout.write(JSON.stringify(result));
  }, 60000);`,
};

/**
 * Compiles an entry's sample program, runs it from ESM, CommonJS and Jest, and checks that the CRD it creates is stored
 * whole.
 */
export async function expectProgramToRun(entry, definitionText) {
  const [program, files] = [
    programText(entry),
    { ...RUNNERS, 'package.json': '{}', 'definition.yaml': definitionText },
  ];
  const cwd = projectWith({ ...files, 'program.mts': program, 'program.cts': program }, ['yaml']);
  await expectToCompile(cwd, ['program.mts', 'program.cts']);
  for (const args of [['run.mjs'], ['run.cjs'], [binOf('jest', 'jest')]]) {
    const { kube, path } = await freshConfig(current);
    await apply(kube, [definition('Gateway', 'mesh.example')]);
    const { stdout, stderr, code } = await node(args, { cwd, env: { KUBECONFIG: path } });
    expect(code, stderr).toBe(0);
    const { versions } = parse(definitionText).spec;
    expect(JSON.parse(stdout).map((stored) => JSON.parse(stored))).toEqual([versions, versions]);
  }
}
