import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { build as bundle } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { apply, parseManifests } from '../../src/entry/apply.js';
import { createClient } from '../../src/entry/index.js';
import { startControlPlane } from '../../src/entry/testing.js';
import { complaintsAbout } from '../support/compile.js';
import { folderWith } from '../support/files.js';
import { Lease, named, Namespace } from '../support/objects.js';
import { node } from '../support/run.js';

const example = join(root, 'examples/operator');

test('the example operator compiles, and has under 200 lines', async () => {
  const sources = readdirSync(join(example, 'src')).map((file) => readFileSync(join(example, 'src', file), 'utf8'));
  expect(sources.join('').split('\n').length).toBeLessThan(200);
  expect(await complaintsAbout(example)).toBe('');
});

test('bundled into one file, it prints its manifests, leads, and on SIGTERM releases its Lease and exits', async () => {
  const outfile = join(folderWith(), 'main.mjs');
  const entryPoints = [join(example, 'src/main.ts')];
  const bundled = await bundle({ entryPoints, bundle: true, platform: 'node', format: 'esm', outfile });
  expect(bundled.warnings).toEqual([]);

  const plane = await startControlPlane({ webhooks: 'local' });
  onTestFinished(() => plane.stop());
  const kube = createClient({ kubeconfig: plane.kubeconfig });
  const { objects } = parseManifests((await node([outfile, 'manifests'])).stdout);
  await apply(kube, plane.routeWebhooks([named(Namespace, 'uptime'), ...objects]));

  const env = { KUBECONFIG: plane.kubeconfig, CERT_DIR: plane.webhooks.certDir, PORT: '0', WEBHOOK_PORT: '0' };
  const operator = spawn(process.execPath, [outfile], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => operator.kill('SIGKILL'));
  expect(String(await once(operator.stdout, 'data'))).toBe('leading\n');
  operator.kill('SIGTERM');
  expect(await once(operator, 'exit')).toEqual([0, null]);
  expect((await kube.get(Lease, { name: 'uptime' })).spec.holderIdentity).toBe('');
});
