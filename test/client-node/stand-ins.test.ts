// What programs do in their own tests: they hand a class a stand-in, and call the callbacks that it was given.
import { execFileSync } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { PassThrough, Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';

import { describe, expect, onTestFinished, test, vi } from 'vitest';

import * as v0 from '../../src/entry/client-node-v0.js';
import * as current from '../../src/entry/client-node.js';
import { folderWith } from '../support/files.js';
import { treeOf } from '../support/pods.js';

const PLACE = ['shop', 'web', 'main'];
const PATH = '/api/v1/namespaces/shop/pods/web';
const pod = (name, resourceVersion) => ({ metadata: { name, resourceVersion } });

describe.each([
  { entry: 'current', k8s: current },
  { entry: 'v0', k8s: v0 },
])('$entry', ({ entry, k8s }) => {
  describe('a ListWatch with a stand-in Watch', () => {
    async function started() {
      const [watches, errors, pauses] = [[], [], []];
      const body = { metadata: { resourceVersion: '5' }, items: [pod('a', '1')] };
      const list = vi.fn(async () => ({ ...body, body }));
      const watch = async (_, query, tell, done) => {
        watches.push({ query, tell, done, abort: vi.fn() });
        return watches.at(-1);
      };
      const delayFn = async (ms) => void pauses.push(ms);
      const informer = new k8s.ListWatch('/pods', { watch }, list, false, undefined, undefined, { delayFn });
      informer.on('error', (error) => errors.push(error));
      onTestFinished(() => informer.stop());
      await informer.start();
      return { informer, watches, errors, pauses, list, names: () => informer.list().map((it) => it.metadata.name) };
    }

    function useFakeTimers() {
      vi.useFakeTimers();
      onTestFinished(() => vi.useRealTimers());
    }

    test('has an event in its cache when the callback returns, and lists again after a 410', async () => {
      const { informer, watches, errors, names } = await started();
      watches[0].tell('ADDED', pod('b', '6'));
      expect([names(), informer.latestResourceVersion()]).toEqual([['a', 'b'], '6']);
      await watches[0].done({ statusCode: 410 });
      expect([names(), watches.map(({ query }) => query), errors]).toEqual([
        ['a'],
        [{ resourceVersion: '5' }, { resourceVersion: '5' }],
        [],
      ]);
    });

    test('aborts as it stops, ignores the old watch, and resumes with no list', async () => {
      const { informer, watches, errors, list, names } = await started();
      watches[0].tell('MODIFIED', pod('a', '7'));
      void informer.stop();
      expect(watches[0].abort).toHaveBeenCalledOnce();
      await informer.start();
      watches[0].tell('ADDED', pod('late', '8'));
      await watches[0].done(new Error('aborted'));
      expect([names(), errors, list.mock.calls.length, watches.length]).toEqual([['a'], [], 1, 2]);
      expect(watches[1].query).toEqual({ resourceVersion: '7' });
    });

    test.runIf(entry === 'current')('pauses ever longer between watches that end with no event', async () => {
      const { watches, pauses, errors } = await started();
      for (const ending of [null, null, { name: 'TimeoutError' }, null]) await watches.at(-1).done(ending);
      watches.at(-1).tell('MODIFIED', pod('a', '6'));
      await watches.at(-1).done(null);
      expect([pauses, errors, watches.length]).toEqual([[1000, 2000, 4000], [], 6]);
    });

    test.runIf(entry === 'current')('lists after four watches that time out with no event', async () => {
      const { watches, list } = await started();
      for (let count = 0; count < 4; count++) await watches.at(-1).done({ name: 'TimeoutError' });
      expect(list).toHaveBeenCalledTimes(2);
    });

    test('replaces a silent watch by one with bookmarks, and after four of them lists', async () => {
      useFakeTimers();
      const { watches, list, errors } = await started();
      await vi.advanceTimersByTimeAsync(75_000);
      expect(watches[0].abort).toHaveBeenCalledOnce();
      expect(watches[1].query).toEqual({ resourceVersion: '5', allowWatchBookmarks: true });
      await vi.advanceTimersByTimeAsync(3 * 75_000);
      expect([list.mock.calls.length, errors]).toEqual([2, []]);
    });

    test('goes on after a broken connection, but not once a mock has no more replies', async () => {
      useFakeTimers();
      const { watches, errors } = await started();
      for (const code of ['ECONNRESET', 'ERR_NOCK_NO_MATCH']) {
        watches.at(-1).done({ code });
        await vi.advanceTimersByTimeAsync(5000);
      }
      expect([watches.length, errors.length, vi.getTimerCount()]).toEqual([2, 2, 0]);
    });
  });

  function standInHandler(protocol = 'v5.channel.k8s.io') {
    const sent = [];
    const socket = { protocol, readyState: 1, send: (bytes) => sent.push(bytes.toString('latin1')), close: vi.fn() };
    const connect = vi.fn(async () => socket);
    const receive = (channel, data) => connect.mock.lastCall[2](channel, Buffer.from(data));
    return { handler: { connect }, socket, sent, receive, path: () => connect.mock.lastCall[0] };
  }

  test('Exec carries its streams through a handler', async () => {
    const { handler, sent, receive, path } = standInHandler();
    const [stdout, onStatus] = [Object.assign(new PassThrough(), { columns: 80, rows: 24 }), vi.fn()];
    const exec = new k8s.Exec(new k8s.KubeConfig(), handler);
    await exec.exec(...PLACE, ['sh', 'a&b'], stdout, null, Readable.from(['in']), true, onStatus);
    expect(path()).toBe(
      `${PATH}/exec?stdout=true&stderr=false&stdin=true&tty=true&command=sh&command=a%26b&container=main`,
    );
    await nextTurn();
    expect(new Set(sent)).toEqual(new Set(['\0in', '\x04{"height":24,"width":80}', '\xff\0']));
    expect([receive(1, 'out'), receive(3, '{"status":"Success"}')]).toEqual([true, false]);
    expect([await text(stdout), onStatus.mock.calls]).toEqual(['out', [[{ status: 'Success' }]]]);
  });

  test('Attach takes an emitter as input, and before v5 closes at its end', async () => {
    const { handler, socket, sent, path } = standInHandler('v4.channel.k8s.io');
    const input = new EventEmitter();
    await new k8s.Attach(new k8s.KubeConfig(), handler).attach(...PLACE, null, null, input, false);
    input.emit('data', 'in');
    input.emit('end');
    await nextTurn();
    expect(path()).toBe(`${PATH}/attach?container=main&stderr=false&stdin=true&stdout=false&tty=false`);
    expect([sent, socket.close.mock.calls.length]).toEqual([['\0in'], 1]);
  });

  test("PortForward drops the port's number from each connection, and reconnects if asked to", async () => {
    const { handler, socket, sent, receive, path } = standInHandler();
    const [input, output] = [new PassThrough(), new PassThrough()];
    const forward = new k8s.PortForward(new k8s.KubeConfig(), true, handler);
    await forward.portForward('shop', 'web', [80], output, null, input, 1);
    for (const word of ['one', 'two']) {
      handler.connect.mockImplementationOnce(async () => Object.assign(socket, { readyState: 1 }));
      input.write(word);
      await nextTurn();
      receive(0, `P\0${word}`);
      socket.readyState = 3;
    }
    expect([path(), sent, await text(output.end())]).toEqual([
      `${PATH}/portforward?ports=80`,
      ['\0one', '\0two'],
      'onetwo',
    ]);
    await expect(forward.portForward('shop', 'web', [], output, null, input)).rejects.toThrow('at least one port');
  });

  /** Runs each command on this machine. `change` may alter what it prints. */
  const localExec = (change = (bytes) => bytes) => ({
    async exec(_namespace, _pod, _container, [program, ...args], stdout, stderr, stdin, _tty, onStatus) {
      const input = stdin ? await buffer(stdin) : undefined;
      try {
        const output = execFileSync(program, args, { input, stdio: 'pipe' });
        stdout?.write(change(output));
        onStatus({ status: 'Success' });
      } catch (error) {
        stderr.write(error.stderr);
        onStatus({ status: 'Failure' });
      }
    },
  });

  test('Cp copies both ways through an Exec, and fails with what tar said', async () => {
    const [source, inPod, back] = [folderWith({ 'a/b/c': 'text' }), folderWith(), folderWith()];
    const cp = new k8s.Cp(new k8s.KubeConfig(), localExec());
    await (entry === 'v0' ? cp.cpToPod(...PLACE, 'a/b', inPod, source) : cp.cpToPod(...PLACE, source, inPod));
    for (const path of ['a/b/c', 'a']) await cp.cpFromPod(...PLACE, path, back, inPod);
    expect([treeOf(inPod), treeOf(back)]).toEqual([treeOf(source), treeOf(source)]);
    await expect(cp.cpFromPod(...PLACE, 'gone', back, inPod)).rejects.toThrow(/^Error from cpFromPod[^]*No such file/);
  });

  test('Cp keeps nothing of an archive that is cut short', async () => {
    const [inPod, back] = [folderWith({ 'a/b': 'x'.repeat(5000) }), folderWith()];
    const cut = localExec((bytes) => bytes.subarray(0, entry === 'v0' ? 60 : 2000));
    await expect(new k8s.Cp(new k8s.KubeConfig(), cut).cpFromPod(...PLACE, 'a', back, inPod)).rejects.toThrow(
      /end|trunc/i,
    );
    expect(treeOf(back)).toEqual(treeOf(folderWith()));
  });
});
