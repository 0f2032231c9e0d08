// Tries each part of the installed package, under whichever runtime runs this file. See CONTRIBUTING.md.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import { createClient, informer, waitFor } from 'keelson';
import { apply, diff } from 'keelson/apply';
import { check } from 'keelson/check';
import * as k8s from 'keelson/client-node';
import { runController, withLease } from 'keelson/controller';
import { ConfigMap, Pod } from 'keelson/kinds/core/v1';
import { build } from 'keelson/kustomize';
import { getTable } from 'keelson/operations';
import { exec } from 'keelson/pods';
import { startControlPlane } from 'keelson/testing';

const require = createRequire(import.meta.url);
const folder = mkdtempSync(join(tmpdir(), 'keelson-smoke-'));
writeFileSync(join(folder, 'kustomization.yaml'), 'configMapGenerator: [{name: c, literals: [a=é]}]');
const plane = await startControlPlane();
const { kubeconfig } = plane;
const kube = createClient({ kubeconfig });

const parts = {
  async 'build, apply and diff'() {
    const manifests = await build(folder);
    assert.equal((await apply(kube, manifests))[0].object.data.a, 'é');
    assert.deepEqual(
      (await diff(kube, manifests)).filter(({ text }) => text),
      [],
    );
    assert.equal((await getTable(kube, ConfigMap)).rows.length, 1);
  },
  async check() {
    const findings = await check([Pod({ metadata: { name: 'p' }, spec: { containers: [{ name: 'app' }] } })]);
    assert.deepEqual(
      findings.map(({ path }) => path),
      ['spec.containers[0].image'],
    );
  },
  async 'informer and waitFor'() {
    const maps = await informer(kube, ConfigMap);
    const seen = new Promise((resolve) => maps.subscribe(({ object }) => object.metadata.name === 'new' && resolve()));
    const waited = waitFor(kube, ConfigMap, { name: 'new', until: () => true });
    await Promise.all([kube.create(ConfigMap({ metadata: { name: 'new' } })), seen, waited]);
    await maps.stop();
  },
  async 'controller and Lease'() {
    const stop = new AbortController();
    await withLease(kube, { name: 'smoke' }, () =>
      runController(kube, { for: ConfigMap, reconcile: async () => stop.abort(), signal: stop.signal }),
    );
    assert.ok(stop.signal.aborted);
  },
  async 'a refused exec'() {
    const spec = { containers: [{ name: 'app', image: 'app' }] };
    const pod = await kube.create(Pod({ metadata: { name: 'p' }, spec }));
    await assert.rejects(exec(kube, pod, { command: ['true'] }), { name: 'ApiError' });
  },
  async 'client-node'() {
    const config = new k8s.KubeConfig();
    config.loadFromFile(kubeconfig);
    const { metadata } = await config.makeApiClient(k8s.CoreV1Api).readNamespace({ name: 'default' });
    assert.ok(metadata.creationTimestamp instanceof Date);
  },
  CommonJS() {
    assert.deepEqual(require('keelson/yaml').parse('a: 9007199254740993'), { a: 9007199254740993n });
  },
  'the command'() {
    const cli = join(dirname(require.resolve('keelson/package.json')), 'dist/cli/keelson.js');
    const runtime = 'Deno' in globalThis ? ['run', '--allow-all', cli] : [cli];
    const run = (...args) => execFileSync(process.execPath, [...runtime, ...args], { encoding: 'utf8' });
    // The second run loads the cached bytecode.
    for (let round = 0; round < 2; round++) assert.match(run('build', folder), /a: é/);
    assert.match(run('check', '-R', folder), /^No findings in 1 object/);
    assert.equal(run('get', 'ns', 'default', '-o', 'name', '--kubeconfig', kubeconfig), 'namespace/default\n');
  },
};

for (const [name, part] of Object.entries(parts)) {
  try {
    await part();
    console.log(`works: ${name}`);
  } catch (error) {
    console.log(`FAILS: ${name}:`, error);
    process.exitCode = 1;
  }
}
kube.close();
await plane.stop();
rmSync(folder, { recursive: true });
