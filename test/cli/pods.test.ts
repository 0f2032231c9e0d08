// What the differential tests cannot show, since kubectl does otherwise.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

import { expect, onTestFinished, test } from 'vitest';

import { cli } from '../../scripts/project.mjs';
import { eventually } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ask, freshNode, freshPod, removePod, serverInPod, WEB } from '../support/pods.js';
import { keelson } from '../support/run.js';

const run = ({ kube }, args, options) => keelson(['-n', kube.namespace, ...args], options);

function start({ kube, kubeconfig }, args) {
  const child = spawn(process.execPath, [cli, '--kubeconfig', kubeconfig, '-n', kube.namespace, ...args]);
  onTestFinished(() => void child.kill());
  const ending = Promise.all([text(child.stderr), once(child, 'exit')]).then((parts) => parts.flat());
  const started = Object.assign(child, { ending, printed: '' });
  child.stdout.on('data', (chunk) => (started.printed += chunk));
  return started;
}

test('logs -f -l goes on with later Pods, and ends quietly when its reader leaves', async () => {
  const node = await freshNode();
  (await node.addPod('a', { labels: WEB })).main.write('first\n');
  const logs = start(node, ['logs', '-f', '-l', 'app=web', '--prefix']);
  await eventually(() => logs.printed).toBe('[pod/a/main] first\n');
  const { main } = await node.addPod('b', { labels: WEB });
  main.write('second\n');
  await eventually(() => logs.printed).toBe('[pod/a/main] first\n[pod/b/main] second\n');
  logs.stdout.destroy();
  main.write('third\n');
  expect(await logs.ending).toEqual(['', 0, null]);
});

test('exec ends as SIGPIPE would end it when its reader leaves', async () => {
  const exec = start(await freshPod(), ['exec', 'web', '--', 'yes']);
  await once(exec.stdout, 'data');
  exec.stdout.destroy();
  expect(await exec.ending).toEqual(['', 141, null]);
});

test('exec -i fails when the node is lost', async () => {
  const node = await freshPod();
  const exec = start(node, ['exec', '-i', 'web', '--', 'cat']);
  exec.stdin.write('a');
  await eventually(() => exec.printed).toBe('a');
  node.kubelet.cut();
  expect(await exec.ending).toEqual([expect.stringMatching(/^error: exec in pod\/web gave no exit status/), 1, null]);
});

test.each(['to', 'from'])('Ctrl-C during a cp %s a Pod leaves nothing behind', async (direction) => {
  const [source, target] = [join(folderWith({ large: '' }), 'large'), folderWith()];
  truncateSync(source, 2 ** 33);
  const paths = direction === 'to' ? [source, `web:${target}`] : [`web:${source}`, target];
  const cp = start(await freshPod(), ['cp', ...paths]);
  await eventually(() => readdirSync(target)).toHaveLength(1);
  cp.kill('SIGINT');
  expect(await cp.ending).toEqual(['', null, 'SIGINT']);
  await eventually(() => readdirSync(target)).toEqual([]);
});

test('cp takes a local name with a colon, and exits as tar does', async () => {
  const [node, cwd] = [await freshPod(), folderWith({ '12:00.log': 'noon' })];
  expect(await run(node, ['cp', './12:00.log', 'web:.'], { cwd })).toEqual({ stdout: '', stderr: '', code: 0 });
  expect(readFileSync(join(node.folder, '12:00.log'), 'utf8')).toBe('noon');
  const missing = await run(node, ['cp', 'web:gone', 'a'], { cwd });
  expect(missing).toMatchObject({ stderr: expect.stringContaining('cannot copy gone from pod/web: tar'), code: 2 });
});

test('port-forward fails once it finds its Pod gone', async () => {
  const server = await serverInPod((socket) => socket.end('hello'));
  const node = await freshPod(server.podOptions);
  const forward = start(node, ['port-forward', 'web', ':http']);
  await eventually(() => forward.printed).toContain('Forwarding');
  const localPort = Number(/:(\d+)/.exec(forward.printed)[1]);
  expect(await ask({ localPort })).toBe('hello');
  await removePod(node.kube, node.pod);
  await expect(ask({ localPort })).rejects.toThrow('ECONNRESET');
  expect(await forward.ending).toEqual([expect.stringMatching(/error: .*"web" not found \(NotFound\)\n$/), 1, null]);
});
