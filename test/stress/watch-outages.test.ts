import { setTimeout as delay } from 'node:timers/promises';

import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

import { informer, isApiError, watch } from '../../src/entry/index.js';
import { startControlPlane } from '../../src/entry/testing.js';
import { adminEntries, clientFor, eventually, uniqueName } from '../support/cluster.js';
import { byName, replay, titlesFrom } from '../support/events.js';
import { ConfigMap, named, Namespace } from '../support/objects.js';
import { seeded } from '../support/properties.js';
import { faultyRelay } from '../support/relay.js';

const write = fc.record({
  step: fc.constantFrom('put', 'put', 'put', 'delete', 'recreate'),
  name: fc.constantFrom(...Array.from('abcdefghijkl')),
  tier: fc.constantFrom('web', 'web', 'web', 'db'),
  pauseMs: fc.nat(40),
});
const fault = fc.record({
  step: fc.constantFrom('reset', 'stall', 'cutAfter', 'partition', 'heal'),
  bytes: fc.nat(3000),
});
const stretch = fc.array(fc.oneof({ arbitrary: write, weight: 12 }, fault), { minLength: 60, maxLength: 60 });
const outages = fc.shuffledSubarray(['expire', 'restart'], { minLength: 2 });
const script = fc
  .tuple(stretch, stretch, stretch, outages)
  .map(([a, b, c, [first, second]]) => [...a, { step: first }, ...b, { step: second }, ...c]);

// With its watch cache the server cannot stream a list from etcd 3.4, and it forgets versions when it restarts. Without,
// it streams, and forgets them when etcd is compacted.
describe.each([{ watchCache: true }, { watchCache: false }])('with the watch cache $watchCache', ({ watchCache }) => {
  let plane;
  beforeAll(async () => {
    plane = await startControlPlane({
      apiServerFlags: [`--watch-cache=${watchCache}`, '--etcd-compaction-interval=1s'],
    });
  });
  afterAll(() => plane.stop());

  async function setUp() {
    const writer = clientFor(plane.kubeconfig, { namespace: uniqueName() });
    await writer.create(named(Namespace, writer.namespace));
    const urls = [];
    const terms = {
      namespace: writer.namespace,
      entries: adminEntries(plane.kubeconfig),
      onRequest: ({ url }) => void urls.push(url),
    };
    return { writer, urls, relays: [await faultyRelay(terms), await faultyRelay({ ...terms, plain: true })] };
  }

  /** Resolves when etcd has compacted away all that has happened so far. */
  async function compaction(writer) {
    const { resourceVersion } = (await writer.create(named(Namespace, uniqueName()))).metadata;
    await eventually(async () => {
      await writer.serverSideApply(named(Namespace, 'clock', { metadata: { labels: { at: uniqueName() } } }), {
        fieldManager: 't',
      });
      const query = { resourceVersion, resourceVersionMatch: 'Exact', limit: 1 };
      return writer.request({ path: '/api/v1/namespaces', query }).catch((error) => isApiError(error, 'Expired'));
    }).toBe(true);
  }

  test('F28: after a gap that the server has forgotten, the events are exactly what changed', async () => {
    const {
      writer,
      urls,
      relays: [relay],
    } = await setUp();
    const [a, b, changed] = await Promise.all(
      ['a', 'b', 'changed', 'same'].map((name) => writer.create(named(ConfigMap, name))),
    );
    const maps = await informer(relay.kube, ConfigMap);
    const titles = titlesFrom(maps);
    expect(watchCache || !urls.some((url) => url.includes('limit='))).toBe(true);

    relay.partition();
    await Promise.all([writer.delete(a), writer.delete(b)]);
    await writer.create(named(ConfigMap, 'a'));
    for (const k of ['1', '2']) await writer.patch(changed, { merge: { data: { k } } });
    await (watchCache ? plane.restart() : compaction(writer));
    expect(maps.state).toBe('stale');
    relay.heal();
    await eventually(() => titles.slice(4)).toEqual(['DELETED a', 'DELETED b', 'ADDED a', 'MODIFIED changed']);
    expect(byName(maps.list())).toEqual((await writer.list(ConfigMap)).items);
  });

  const { seed, numRuns } = seeded(1);
  const scripts = fc.sample(script, { seed: seed + Number(watchCache) * 1_000_000, numRuns });
  test.for(scripts.map((steps, run) => ({ steps, run: run + 1 })))(
    'soak $run',
    { timeout: 300_000 },
    async ({ steps }) => {
      const { writer, urls, relays } = await setUp();
      const selection = { labelSelector: 'tier=web', pageSize: 3 };
      const options = { ...selection, maxSilenceMs: 1500, timeoutMs: 4000 };
      const caches = await Promise.all(relays.map(({ kube }) => informer(kube, ConfigMap, options)));
      const logs = [[], [], []];
      for (const [index, cache] of caches.entries()) cache.subscribe((event) => logs[index].push(event));
      const events = watch(relays[0].kube, ConfigMap, options);
      const first = events.next();
      const reading = (async () => {
        for (let next = await first; !next.done; next = await events.next()) await delay(5, logs[2].push(next.value));
      })();
      const listsBefore = urls.filter((url) => url.includes('sendInitialEvents')).length + 1;

      const put = (name, tier, at) =>
        writer.serverSideApply(named(ConfigMap, name, { metadata: { labels: { tier } }, data: { at: `é${at}` } }), {
          fieldManager: 't',
        });
      await put('a', 'web', 'start');
      await first;
      for (const [index, { step, name, tier, pauseMs = 0, bytes }] of steps.entries()) {
        if (step === 'delete' || step === 'recreate')
          await writer.deleteCollection(ConfigMap, { fieldSelector: `metadata.name=${name}` });
        if (step === 'put' || step === 'recreate') await put(name, tier, index);
        if (step === 'expire' || step === 'restart') {
          for (const relay of relays) relay.partition();
          await put('a', 'web', index);
          await put('b', 'web', index);
          await (step === 'expire' ? compaction(writer) : plane.restart());
          for (const relay of relays) relay.heal();
        }
        if (bytes !== undefined) for (const relay of relays) relay[step](step === 'cutAfter' ? bytes : undefined);
        await delay(pauseMs);
      }
      for (const relay of relays) relay.heal();

      const { items } = await writer.list(ConfigMap, selection);
      await expect
        .poll(() => [...caches.map((cache) => byName(cache.list())), ...logs.map(replay)], { timeout: 120_000 })
        .toEqual(Array(5).fill(items));
      expect(urls.filter((url) => url.includes('sendInitialEvents')).length).toBeGreaterThan(listsBefore);
      relays[0].kube.close();
      await reading;
    },
  );
});
