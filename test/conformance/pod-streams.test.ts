// Sizes and counts that are too slow for the everyday tests. Each client is a process of its own, measured through /proc.
import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, readFileSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';

import { cli, root } from '../../scripts/project.mjs';
import { eventually } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { freshPod, serverInPod } from '../support/pods.js';
import { node as runNode } from '../support/run.js';

const [MIB, GIB] = [2 ** 20, 2 ** 30];
const BLOCK = randomBytes(MIB);
const MOST_MB = 200;
/** Long enough for a client that does not hold back to take in more than it may. */
const STALL_MS = 4000;

/** Each block has its number, so that none can stand for another. */
function* gibibyte() {
  for (let index = 0; index < GIB / MIB; index++) yield Buffer.concat([Buffer.from(`${index}`), BLOCK], MIB);
}

async function digest(chunks, { isSlow = false } = {}) {
  const hash = createHash('sha256');
  let length = 0;
  if (isSlow) await sleep(STALL_MS);
  for await (const chunk of chunks) {
    hash.update(chunk);
    length += chunk.length;
    if (isSlow && length % (64 * MIB) < chunk.length) await sleep(200);
  }
  return hash.digest('hex');
}

/** The first write to a file stalls. With no such write, the command fails. */
const SLOW_DISK = `const { write } = fs;
  fs.write = (...args) => ((fs.write = write), setTimeout(write, ${STALL_MS}, ...args), (process.exitCode = 0));
  process.exitCode = 99;`;

/** Starts the command. `ended` checks its exit and its peak memory. */
function start({ kube, kubeconfig }, args, prelude = '') {
  const hook = `const fs = require('fs'); ${prelude}
    process.on('exit', () => fs.writeFileSync(__dirname + '/status', fs.readFileSync('/proc/self/status')))`;
  const folder = folderWith({ 'hook.cjs': hook });
  const flags = ['--kubeconfig', kubeconfig, '-n', kube.namespace];
  const child = spawn(process.execPath, ['-r', join(folder, 'hook.cjs'), cli, ...flags, ...args]);
  onTestFinished(() => void child.kill());
  const outcome = Promise.all([text(child.stderr), once(child, 'exit')]);
  const ended = async () => {
    expect(await outcome).toEqual(['', [0, null]]);
    const peakMb = (/VmHWM:\s*(\d+)/.exec(readFileSync(join(folder, 'status'), 'utf8'))[1] * 1024) / 1e6;
    console.log(`${args[0]}: ${peakMb.toFixed(0)} MB`);
    expect(peakMb).toBeLessThan(MOST_MB);
  };
  return Object.assign(child, { ended });
}

describe(`1 GiB reaches a slow reader whole, in under ${MOST_MB} MB`, () => {
  let expected;
  beforeAll(async () => void (expected = await digest(gibibyte())));

  test('through exec, in and out', async () => {
    const client = start(await freshPod(), ['exec', '-i', 'web', '--', 'cat']);
    Readable.from(gibibyte()).pipe(client.stdin);
    expect(await digest(client.stdout, { isSlow: true })).toBe(expected);
    await client.ended();
  });

  test('through cp, in and out', async () => {
    const slowTar = `#!/bin/sh\nsleep ${STALL_MS / 1000}; PATH=\${PATH#*:} exec tar "$@"`;
    const bin = folderWith();
    writeFileSync(join(bin, 'tar'), slowTar, { mode: 0o755 });
    const node = await freshPod({ env: { PATH: `${bin}:${process.env.PATH}` } });
    const [there, back] = [join(folderWith(), 'there'), join(folderWith(), 'back')];
    await writeFile(there, gibibyte());
    await start(node, ['cp', there, 'web:data']).ended();
    await start(node, ['cp', 'web:data', back], SLOW_DISK).ended();
    expect(await digest(createReadStream(back))).toBe(expected);
  });

  test('through port-forward, in and out', async () => {
    const server = await serverInPod((socket) => socket.pipe(socket));
    const client = start(await freshPod(server.podOptions), ['port-forward', 'web', ':http']);
    const socket = connect(Number(/:(\d+)/.exec(await once(client.stdout, 'data'))[1]), '127.0.0.1');
    Readable.from(gibibyte()).pipe(socket, { end: false });
    const echo = async function* () {
      for await (const chunk of socket) {
        yield chunk;
        if (socket.bytesRead >= GIB && socket.readableLength === 0) return;
      }
    };
    expect(await digest(echo(), { isSlow: true })).toBe(expected);
    client.kill('SIGINT');
    await client.ended();
  });
});

const THOUSANDS = `
import assert from 'node:assert';
import { getEventListeners, once } from 'node:events';
import { readdirSync, readlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'keelson';
import { exec, portForward, startExec } from 'keelson/pods';

const kube = createClient({ namespace: process.argv[1] });
const pod = await kube.get({ apiVersion: 'v1', kind: 'Pod' }, { name: 'web' });
const { signal } = new AbortController();
const targetOf = (fd) => { try { return readlinkSync('/proc/self/fd/' + fd); } catch { return ''; } };
const census = async () => (await sleep(2500), {
  sockets: readdirSync('/proc/self/fd').filter((fd) => targetOf(fd).startsWith('socket:')).length,
  listeners: [signal, kube.closed].map((each) => getEventListeners(each, 'abort').length),
});
const thousand = (kinds) => Promise.all(Array.from({ length: 20 }, async () => {
  for (let index = 0; index < 50; index++) await kinds[index % kinds.length]();
}));
const before = await census();

await thousand([
  async () => assert.equal((await exec(kube, pod, { command: ['echo', 'a'], signal })).stdout, 'a\\n'),
  async () => assert.equal((await exec(kube, pod, { command: ['cat'], stdin: 'b', signal })).stdout, 'b'),
  async () => (await startExec(kube, pod, { command: ['cat'], stdin: true, signal })).close(),
  () => assert.rejects(exec(kube, pod, { command: ['no-such-program'], signal })),
  () => assert.rejects(exec(kube, pod, { command: ['true'], container: 'none', signal })),
]);
const forward = await portForward(kube, pod, { port: 'http', signal, onError() {} });
const listening = await census();
const open = (request) => { const socket = connect(forward.localPort, '127.0.0.1'); socket.write(request); return socket; };
const leaving = (how) => async () => { const socket = open('stay'); await once(socket, 'data'); socket[how](); };
await thousand([async () => assert.equal(await text(open('end')), 'end'), leaving('destroy'), leaving('resetAndDestroy')]);
assert.deepEqual(await census(), listening);
await forward.close();
assert.deepEqual(await census(), before);
console.log('nothing is left');`;

test('1,000 execs and 1,000 forwarded connections leave no socket or listener, however they end', async () => {
  const server = await serverInPod((socket) =>
    socket.on('error', () => {}).once('data', (bytes) => socket[String(bytes) === 'end' ? 'end' : 'write'](bytes)),
  );
  const { kube, kubelet } = await freshPod(server.podOptions);
  const result = await runNode(['--input-type=module', '-e', THOUSANDS, kube.namespace], { cwd: root });
  expect(result).toEqual({ stdout: 'nothing is left\n', stderr: '', code: 0 });
  // The API server refuses a fifth of the execs itself.
  expect(kubelet.granted).toHaveLength(1800);
  await eventually(() => kubelet.wires.size).toBe(0);
});
