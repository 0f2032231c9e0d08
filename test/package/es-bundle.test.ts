// An ES module bundle has no `require`, which shows only when the code that keelson loads late first runs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { build } from 'esbuild';
import { expect, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { adminEntries, kubeconfigWith } from '../support/cluster.js';
import { manifest } from '../support/consumer.js';
import { folderWith } from '../support/files.js';
import { connectProxy, socksProxy } from '../support/gateways.js';
import { freshPod, serverInPod } from '../support/pods.js';
import { node } from '../support/run.js';

async function bundle(contents: string) {
  const outfile = join(folderWith(), 'main.mjs');
  await build({ stdin: { contents, resolveDir: root }, bundle: true, platform: 'node', format: 'esm', outfile });
  return outfile;
}

test('a bundle of every entry never calls `require`', async () => {
  const entries = Object.keys(manifest.exports).filter((path) => !/\*|json$/.test(path));
  const exports = entries.map((path, index) => `export * as entry${index} from '${path.replace('.', 'keelson')}';`);
  // esbuild adds this message with its stand-in for `require`.
  const needsRequire = async (code: string) => readFileSync(await bundle(code), 'utf8').includes('Dynamic require of');
  expect(await needsRequire("export * from 'ws';")).toBe(true);
  expect(await needsRequire(exports.join('\n'))).toBe(false);
});

const PROGRAM = `
  import { connect } from 'node:net';
  import { PassThrough } from 'node:stream';
  import { text } from 'node:stream/consumers';
  import { createClient } from 'keelson';
  import * as current from 'keelson/client-node';
  import * as v0 from 'keelson/client-node/v0';
  import { exec, portForward } from 'keelson/pods';

  const port = Number(process.argv[2]);
  const kube = createClient();
  const pod = await kube.get({ apiVersion: 'v1', kind: 'Pod' }, { name: 'web' });
  const said = [(await exec(kube, pod, { command: ['printf', 'ran'] })).stdout];
  said.push((await exec(kube, pod, { command: ['cat'], stdin: 'read' })).stdout);
  said.push(await text(connect((await portForward(kube, pod, { port, address: '127.0.0.1' })).localPort, '127.0.0.1')));
  for (const k8s of [current, v0]) {
    const config = new k8s.KubeConfig();
    config.loadFromDefault();
    const [output, forwarded] = [new PassThrough(), new PassThrough()];
    await new k8s.Exec(config).exec(kube.namespace, 'web', 'main', ['printf', 'ran'], output, null, null, false);
    await new k8s.PortForward(config).portForward(kube.namespace, 'web', [port], forwarded, null, new PassThrough());
    said.push(await text(output), await text(forwarded));
  }
  console.log(said.join(' '));
  process.exit();`;

test('a bundle runs commands and forwards ports, by the native calls and the drop-in, and through proxies', async () => {
  const server = await serverInPod((socket) => socket.end('hello'));
  const { kube } = await freshPod(server.podOptions);
  const { cluster, user } = adminEntries();
  const [socks, http, main] = await Promise.all([socksProxy({ login: 'a:b' }), connectProxy(), bundle(PROGRAM)]);
  const through = (url: string) => ({
    server: 'https://cluster.test:6443',
    'tls-server-name': 'kubernetes',
    'proxy-url': url,
  });
  for (const route of [{}, through(`socks5://a:b@127.0.0.1:${socks.port}`), through(`http://127.0.0.1:${http.port}`)]) {
    const KUBECONFIG = kubeconfigWith({ cluster: { ...cluster, ...route }, user, namespace: kube.namespace });
    const result = await node([main, String(server.port)], { env: { KUBECONFIG } });
    expect(result).toEqual({ stdout: 'ran read hello ran hello ran hello\n', stderr: '', code: 0 });
  }
});
