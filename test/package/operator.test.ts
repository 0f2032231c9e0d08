import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { build as bundle } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { apply, readManifests } from '../../src/entry/apply.js';
import { adminEntries, freshClient, kubeconfigWith } from '../support/cluster.js';
import { complaintsAbout } from '../support/compile.js';
import { folderWith } from '../support/files.js';
import { Lease } from '../support/objects.js';
import { keelson } from '../support/run.js';

const example = join(root, 'examples/operator');

test("the example operator compiles, and its types are its definition's", async () => {
  const generated = folderWith();
  await keelson(['types', '-k', 'config', '-o', generated], { cwd: example });
  const typesIn = (folder) => readFileSync(join(folder, 'sites.example/v1.ts'), 'utf8');
  expect(typesIn(join(example, 'src/kinds'))).toBe(typesIn(generated));
  expect(await complaintsAbout(example)).toBe('');
});

test('bundled into one file, it leads, and on SIGTERM releases its Lease and exits', async () => {
  const kube = await freshClient();
  await apply(kube, await readManifests([join(example, 'config/definition.yaml')]));
  const outfile = join(folderWith(), 'main.mjs');
  const bundled = await bundle({
    entryPoints: [join(example, 'src/main.ts')],
    bundle: true,
    platform: 'node',
    format: 'esm',
    outfile,
  });
  expect(bundled.warnings).toEqual([]);
  const env = { KUBECONFIG: kubeconfigWith({ ...adminEntries(), namespace: kube.namespace }), PORT: '0' };
  const operator = spawn(process.execPath, [outfile], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => operator.kill('SIGKILL'));
  expect(String(await once(operator.stdout, 'data'))).toBe('leading\n');
  operator.kill('SIGTERM');
  expect(await once(operator, 'exit')).toEqual([0, null]);
  expect((await kube.get(Lease, { name: 'site-operator' })).spec.holderIdentity).toBe('');
});
