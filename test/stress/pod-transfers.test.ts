import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

import { describe, expect, test } from 'vitest';

import { copyFromPod, copyToPod, exec, logs, logStream, startExec } from '../../src/entry/pods.js';
import { eventually, failureOf } from '../support/cluster.js';
import { folderWith, LARGE, largeFile } from '../support/files.js';
import {
  ask,
  collect,
  dial,
  everyWay,
  FORWARD_WAYS,
  forwardWithRole,
  freshPod,
  hashOf,
  sh,
  treeOf,
} from '../support/pods.js';

const { v4WebSocket: _, ...ways } = everyWay();

describe.each(Object.keys(ways))('exec by way of %s', (way) => {
  const setUp = () => freshPod({}, ways[way]());

  test('input that is larger than a message may be arrives whole', async () => {
    const { kube, pod } = await setUp();
    const stdin = randomBytes(40 * 1024 * 1024);
    const { stdout } = await exec(kube, pod, { command: ['cat'], stdin, encoding: 'buffer' });
    expect(hashOf(stdout)).toBe(hashOf(stdin));
  });

  test('a reader that waits holds up the command, and loses nothing', async () => {
    const { kube, pod, folder } = await setUp();
    const session = await startExec(kube, pod, { command: sh('head -c 100000000 /dev/zero; touch done') });
    await sleep(1000);
    expect(existsSync(join(folder, 'done'))).toBe(false);
    expect(await session.stdout.reduce((sum, chunk) => sum + chunk.length, 0)).toBe(100_000_000);
    expect(await session.exitCode).toBe(0);
  });
});

describe.each([copyToPod, copyFromPod].map((copy) => [copy.name, copy]))('%s', (_name, copyWith) => {
  async function setUp() {
    const node = await freshPod();
    return { ...node, copy: (from, to, options) => copyWith(node.kube, node.pod, { from, to, ...options }) };
  }

  test.each(['cut', 'aborted'])('a copy that is %s leaves the old file, and nothing else', async (how) => {
    const { copy, kubelet } = await setUp();
    const target = folderWith({ file: 'old' });
    const controller = new AbortController();
    const onProgress = ({ bytes }) =>
      bytes > LARGE / 4 && (how === 'cut' ? kubelet.cut() : controller.abort(new Error('enough')));
    const error = await failureOf(copy(largeFile(), join(target, 'file'), { onProgress, signal: controller.signal }));
    expect(error.message).toMatch(how === 'cut' ? /gave no exit status/ : /^enough$/);
    await eventually(() => [readdirSync(target), kubelet.wires.size]).toEqual([['file'], 0]);
    expect(treeOf(target)).toEqual(treeOf(folderWith({ file: 'old' })));
  });

  test('with retries, it begins again after a break', async () => {
    const { copy, kubelet, folder } = await setUp();
    const onProgress = () => kubelet.granted.length === 1 && kubelet.cut();
    expect(await copy(largeFile(), folder, { retries: 1, onProgress })).toMatchObject({ files: 1, bytes: LARGE });
    expect(kubelet.granted).toHaveLength(2);
    await eventually(() => readdirSync(folder)).toEqual(['large']);
  });
});

describe.each(FORWARD_WAYS)('port-forward with a Role that allows only %s, by %s', (verb) => {
  const setUp = (onConnection) => forwardWithRole(verb, onConnection);

  test('a reader that waits holds up only its own connection, and loses nothing', async () => {
    const bytes = randomBytes(60 * 1024 * 1024);
    const { forward, server } = await setUp((socket) =>
      socket.once('data', (word) => socket.end(String(word) === 'all' ? bytes : word)),
    );
    const slow = dial(forward);
    slow.write('all');
    await sleep(1500);
    expect(await ask(forward, 'quick')).toBe('quick');
    expect(server.sockets.some((socket) => socket.writableLength > 0)).toBe(true);
    expect(hashOf(await buffer(slow))).toBe(hashOf(bytes));
  });

  test('a client that closes its half has all its bytes delivered, and still gets a reply', async () => {
    const bytes = randomBytes(20 * 1024 * 1024);
    const { forward, kubelet } = await setUp((socket) => {
      const chunks = [];
      socket.on('data', (chunk) => {
        chunks.push(chunk);
        if (socket.bytesRead === bytes.length) socket.write(hashOf(Buffer.concat(chunks)));
      });
    });
    expect(await text(dial(forward).end(bytes))).toBe(hashOf(bytes));
    await eventually(() => kubelet.wires.size).toBe(0);
  });
});

test('a line of a log past the limit is refused, except by a plain stream', async () => {
  const { kube, pod, main } = await freshPod();
  main.entries.push({ time: new Date(), bytes: Buffer.alloc(65 * 1024 * 1024, 'x') });
  await expect(collect(logs(kube, pod))).rejects.toThrow('pod/web/main is longer than the limit of 64 MiB');
  expect((await buffer(logStream(kube, pod))).length).toBe(65 * 1024 * 1024);
});
