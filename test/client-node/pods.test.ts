import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

import { describe, expect, test } from 'vitest';

import { configOf, ENTRIES } from '../support/client-node.js';
import { eventually } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { addDeployment, addService, freshPod, serverInPod, treeOf } from '../support/pods.js';
import { listen } from '../support/stand-in.js';

describe.each(ENTRIES)('$entry', ({ entry, k8s }) => {
  async function setUp(podOptions) {
    const node = await freshPod(podOptions);
    return { ...node, kc: configOf(k8s, node.kubeconfig), place: [node.kube.namespace, 'web', 'main'] };
  }

  /** Nothing reads the outputs until the status has come. */
  async function run({ kc, place }, command, stdin = null, onOpen = () => {}) {
    const [stdout, stderr] = [new PassThrough(), new PassThrough()];
    const status = await new Promise((resolve, reject) => {
      new k8s.Exec(kc).exec(...place, command, stdout, stderr, stdin, false, resolve).then(onOpen, reject);
    });
    return { status, stdout: await text(stdout), stderr: await text(stderr) };
  }

  test('Exec gives the outputs and then the status, and ends the input', async () => {
    const node = await setUp();
    const input = 'x'.repeat(3e6);
    const { status, stdout, stderr } = await run(node, ['sh', '-c', 'cat; echo e >&2; exit 3'], Readable.from(input));
    expect([status.details.causes, stdout.length, stderr]).toEqual([
      [{ reason: 'ExitCode', message: '3' }],
      3e6,
      'e\n',
    ]);
    expect((await run(node, 'true')).status.status).toBe('Success');
    await expect(run({ ...node, place: ['default', 'gone', 'main'] }, 'true')).rejects.toThrow(
      /^Unexpected server response: 404.*not found/,
    );
  });

  test('Exec takes an input that has only `pipe`, and runs through a subclass of the handler', async () => {
    const node = await setUp();
    expect((await run(node, 'cat', { pipe: (sink) => sink.end('piped') })).stdout).toBe('piped');

    class Wrapping extends k8s.WebSocketHandler {
      connect(path, ...handlers) {
        return super.connect(path.replace('command=false', 'command=cat'), ...handlers);
      }
    }
    const [exec, stdout] = [new k8s.Exec(node.kc, new Wrapping(node.kc)), new PassThrough()];
    const status = await new Promise((resolve, reject) => {
      exec.exec(...node.place, 'false', stdout, null, Readable.from('hi'), false, resolve).catch(reject);
    });
    expect([status.status, await text(stdout)]).toEqual(['Success', 'hi']);
  });

  test('an input that fails while the connection is being made fails the command', async () => {
    const input = new PassThrough().on('error', () => {}).destroy(new Error('no such file'));
    expect((await run(await setUp(), 'cat', input)).status).toMatchObject({
      status: 'Failure',
      message: 'no such file',
    });
  });

  test('a lost connection is a failure, and not a hang', async () => {
    const node = await setUp();
    const { status } = await run(node, 'cat', new PassThrough(), () => node.kubelet.cut());
    expect(status).toMatchObject({ status: 'Failure', message: expect.stringContaining('gave no exit status') });
  });

  test('an output that is gone already closes the socket', async () => {
    const { kc, place } = await setUp();
    const socket = await new k8s.Exec(kc).exec(...place, 'yes', new PassThrough().destroy(), null, null, false);
    await eventually(() => socket.readyState).toBe(socket.CLOSED);
  });

  test('the socket carries messages and sizes, and closes', async () => {
    const { kc, place, main, kubelet } = await setUp();
    const screen = Object.assign(new PassThrough(), { columns: 80, rows: 24 });
    const socket = await new k8s.Exec(kc).exec(...place, 'cat', screen, null, new PassThrough(), true);
    socket.send(Buffer.from('\x04{"Width":9,"Height":8}'));
    socket.send(Buffer.from('\0hi'));
    expect(String((await once(socket, 'message'))[0])).toBe('\x01hi');
    await eventually(() => main.sizes).toEqual([
      { Width: 80, Height: 24 },
      { Width: 9, Height: 8 },
    ]);
    socket.close();
    expect((await new Promise((resolve) => (socket.onclose = resolve))).code).toBe(1000);
    await eventually(() => kubelet.wires.size).toBe(0);
  });

  test('Attach and Log reach the container', async () => {
    const { kc, place } = await setUp({ containers: [{ name: 'main', stdin: true, command: ['tr', 'a-z', 'A-Z'] }] });
    const [attached, log] = [new PassThrough(), new PassThrough()];
    await new k8s.Log(kc).log(...place, log, { follow: true });
    await new k8s.Attach(kc).attach(...place, attached, null, Readable.from('hi\n'), false);
    expect([await text(attached), await text(log)]).toEqual(['HI\n', 'HI\n']);
    await expect(new k8s.Log(kc).log('default', 'gone', 'main', log)).rejects.toBeInstanceOf(
      k8s.HttpError ?? k8s.ApiException,
    );
  });

  test('aborting a log ends its stream and its request', async () => {
    const { kc, place, main } = await setUp();
    const log = new PassThrough();
    (await new k8s.Log(kc).log(...place, log, { follow: true })).abort();
    expect(await text(log)).toBe('');
    await eventually(() => main.listenerCount('output')).toBe(0);
  });

  test.each(['portForward', 'portForwardService', 'portForwardDeployment'])(
    '%s carries a connection to its end',
    async (method) => {
      const server = await serverInPod((socket) => socket.once('data', (bytes) => socket.end(bytes)));
      const { kc, kube } = await setUp({
        ...server.podOptions,
        status: { conditions: [{ type: 'Ready', status: 'True' }] },
      });
      await Promise.all([addDeployment(kube), addService(kube, [{ port: 80 }])]);
      const forward = (socket) =>
        void new k8s.PortForward(kc)[method](kube.namespace, 'web', [server.port], socket, null, socket);
      const socket = connect((await listen(createServer(forward))).port, '127.0.0.1');
      socket.write('hello');
      expect(await text(socket)).toBe('hello');
    },
  );

  test('Cp puts a folder where the original does', async () => {
    const { kc, place, folder } = await setUp();
    const [source, back] = [folderWith({ 'a/b/c': 'text' }), folderWith()];
    const cp = new k8s.Cp(kc);
    await (entry === 'v0' ? cp.cpToPod(...place, 'a/b', folder, source) : cp.cpToPod(...place, source, folder));
    await cp.cpFromPod(...place, 'a/b/c', back, folder);
    expect([treeOf(folder), treeOf(back)]).toEqual([treeOf(source), treeOf(source)]);
    await expect(cp.cpFromPod(...place, 'gone', back)).rejects.toThrow('No such file');
  });
});
