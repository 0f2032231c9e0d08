import { describe, expect, test } from 'vitest';

import { TimeoutError, waitFor, watch } from '../../src/entry/index.js';
import { eventLines } from '../../src/watch/event-lines.js';
import { failureOf, freshClient } from '../support/cluster.js';
import { ConfigMap, deployment, named, Widget } from '../support/objects.js';
import { relayed, reply, standIn } from '../support/stand-in.js';

async function take(events, count) {
  const taken = [];
  while (taken.length < count) {
    const { type, object } = (await events.next()).value;
    taken.push(`${type} ${object.metadata.name}`);
  }
  return taken;
}

describe('watch', () => {
  test('starts with what exists, goes on across a cut connection, and ends on abort', async () => {
    const writer = await freshClient();
    const { kube, cut } = await relayed(writer.namespace);
    const a = await writer.create(named(ConfigMap, 'a'));
    const controller = new AbortController();
    const events = watch(kube, ConfigMap, { signal: controller.signal });
    expect(await take(events, 1)).toEqual(['ADDED a']);
    await writer.patch(a, { merge: { data: { k: 'v' } } });
    expect(await take(events, 1)).toEqual(['MODIFIED a']);

    cut();
    await writer.delete(a);
    await writer.create(named(ConfigMap, 'b'));
    expect(await take(events, 2)).toEqual(['DELETED a', 'ADDED b']);
    const pending = events.next();
    controller.abort();
    expect(await pending).toEqual({ done: true, value: undefined });
  });

  test('reports exactly what changed while its version was expired', async () => {
    const item = (name, uid, resourceVersion) => ({ metadata: { name, uid, resourceVersion } });
    const lists = [
      [item('same', 1, '1'), item('changed', 2, '1'), item('reborn', 3, '1'), item('gone', 4, '1')],
      [item('same', 1, '1'), item('changed', 2, '2'), item('reborn', 5, '2')],
    ];
    const expired = `${JSON.stringify({ type: 'ERROR', object: { code: 410, reason: 'Expired' } })}\n`;
    const { kube } = await standIn(({ url }, response) =>
      url.includes('watch=true')
        ? response.end(expired)
        : reply(response, 200, { metadata: { resourceVersion: '1' }, items: lists.shift() }),
    );
    const events = watch(kube, ConfigMap);
    await take(events, 4);
    expect(await take(events, 4)).toEqual(['DELETED reborn', 'DELETED gone', 'MODIFIED changed', 'ADDED reborn']);
  });

  test('pauses after each failure, even one that follows a bookmark', async () => {
    const times = [];
    const events = [
      { type: 'BOOKMARK', object: { metadata: { resourceVersion: '1' } } },
      { type: 'ERROR', object: { code: 500 } },
    ];
    const { kube } = await standIn(({ url }, response) => {
      if (!url.includes('watch=true')) return reply(response, 200, { metadata: { resourceVersion: '1' }, items: [] });
      if (times.push(performance.now()) === 2) kube.close();
      return response.end(events.map((event) => `${JSON.stringify(event)}\n`).join(''));
    });
    expect((await watch(kube, ConfigMap).next()).done).toBe(true);
    expect(times[1] - times[0]).toBeGreaterThan(350);
  });

  test('fails at the start for an unknown kind', async () => {
    await expect(watch(await freshClient(), { ...Widget, kind: 'Nothing' }).next()).rejects.toThrow(
      'has no kind "Nothing"',
    );
  });
});

test('events are cut at line ends wherever the chunks fall, and a cut-off event is dropped', async () => {
  const lines = [];
  for await (const line of eventLines([...Buffer.from('é😀\n\nb\nhalf')].map((byte) => Uint8Array.of(byte))))
    lines.push(line);
  expect(lines).toEqual(['é😀', 'b']);
  await expect(eventLines(Array(65).fill(Buffer.alloc(1 << 20))).next()).rejects.toThrow('limit of 64 MiB');
});

describe('waitFor', () => {
  test('waits for an object to appear and meet a test', async () => {
    const kube = await freshClient();
    const waiting = waitFor(kube, Widget, { name: 'w', until: async ({ spec }) => spec.n === 2 });
    await kube.create(named(Widget, 'other', { spec: { n: 2 } }));
    await kube.patch(await kube.create(named(Widget, 'w', { spec: { n: 1 } })), { merge: { spec: { n: 2 } } });
    expect(await waiting).toMatchObject({ metadata: { name: 'w' }, spec: { n: 2 } });
  });

  test('follows a rollout, and says what is missing', async () => {
    const kube = await freshClient();
    const web = await kube.create(deployment('web', undefined, { replicas: 2 }));
    const report = (status) => kube.patch(web, { subresource: 'status', merge: { status } });
    await report({ observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 1, availableReplicas: 1 });
    const error = await failureOf(waitFor(kube, web, { until: 'ready', timeoutMs: 3000 }));
    expect(error).toBeInstanceOf(TimeoutError);
    expect(error.message).toBe('gave up on deployment.apps/web after 3000 ms: 1 of 2 replicas are available');

    await report({ readyReplicas: 2, availableReplicas: 2 });
    expect((await waitFor(kube, web, { until: 'ready' })).status.availableReplicas).toBe(2);
    await report({ conditions: [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }] });
    await expect(waitFor(kube, web, { until: 'ready' })).rejects.toThrow('will not become ready: Progressing is False');
  });

  test('waits for a deletion, which a namesake does not undo', async () => {
    const kube = await freshClient();
    const held = await kube.create(named(ConfigMap, 'c', { metadata: { finalizers: ['t.example/hold'] } }));
    await kube.delete(held);
    await expect(waitFor(kube, held, { until: 'deleted', timeoutMs: 2000 })).rejects.toThrow(
      'finalizers t.example/hold',
    );
    const waiting = waitFor(kube, held, { until: 'deleted' });
    await kube.patch(held, { merge: { metadata: { finalizers: null } } });
    await kube.create(named(ConfigMap, 'c'));
    expect([await waiting, await waitFor(kube, held, { until: 'deleted' })]).toEqual([undefined, undefined]);
  });

  test("rejects with the signal's reason", async () => {
    const signal = AbortSignal.timeout(100);
    expect(await failureOf(waitFor(await freshClient(), Widget, { name: 'w', until: 'ready', signal }))).toBe(
      signal.reason,
    );
  });
});
