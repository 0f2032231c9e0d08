import { once } from 'node:events';

import { describe, expect, test, vi } from 'vitest';

import {
  defineController,
  generationChanged,
  ownedBy,
  runController,
  runControllers,
  TerminalError,
} from '../../src/entry/controller.js';
import { eventually, failureOf, freshClient, restricted, uniqueName, warnings } from '../support/cluster.js';
import { gate, started, widget } from '../support/controller.js';
import { ConfigMap, named, Namespace, Secret, Widget } from '../support/objects.js';

/** A reconcile that notes the name of each object. */
function noting(then) {
  const names = [];
  return { names, reconcile: (object, context) => (names.push(object.metadata.name), then?.(object, context)) };
}

describe('what causes a reconcile', () => {
  test('an object in any namespace, which comes as its own copy', async () => {
    const [kube, other] = [await freshClient(), await freshClient()];
    const labels = { batch: uniqueName() };
    const a = await kube.create(widget('a', { serial: 2n ** 60n }, { labels }));
    const seen = [];
    const reconcile = (object, { cache }) => {
      object.spec.scribble = true;
      seen.push([object.metadata.namespace, object.spec, cache.get(Widget, { name: 'a' }).spec]);
    };
    await started(kube, { namespace: undefined, labelSelector: labels, reconcile }).ready();
    await other.create(widget('unlabelled'));
    await other.create(widget('a', { n: 1 }, { labels }));
    await eventually(() => seen).toEqual([
      [kube.namespace, { ...a.spec, scribble: true }, a.spec],
      [other.namespace, { n: 1, scribble: true }, { n: 1 }],
    ]);
  });

  test('a change to what it owns, or once owned', async () => {
    warnings();
    const kube = await freshClient();
    const [a, b] = [await kube.create(widget('a')), await kube.create(widget('b'))];
    const { names, reconcile } = noting();
    await started(kube, { owns: [ConfigMap], reconcile }).ready();
    await eventually(() => names.join('')).toBe('ab');
    await kube.create(ownedBy({ ...b, apiVersion: 'other.example/v1' }, named(ConfigMap, 'stranger')));
    const child = await kube.create(ownedBy({ ...a, apiVersion: 't.example/v2' }, named(ConfigMap, 'child')));
    await eventually(() => names.join('')).toBe('aba');
    await kube.replace(ownedBy(b, named(ConfigMap, 'child')));
    await eventually(() => names.join('')).toBe('ababa');
    await kube.delete(child);
    await eventually(() => names.join('')).toBe('ababab');
  });

  test('a change to what it watches, mapped through an index, with one watch for each kind', async () => {
    const watched = [];
    const onRequest = ({ url }) => {
      if (url.includes('sendInitialEvents')) watched.push(/(\w+)\?/.exec(url)[1]);
    };
    const kube = await freshClient({ onRequest });
    await kube.create(widget('a', { settings: 'shared' }));
    await kube.create(widget('b', { settings: 'other' }));
    const seen = [];
    const users = defineController({
      for: Widget,
      owns: [ConfigMap],
      watches: [
        { kind: ConfigMap, map: ({ metadata }, { cache }) => cache.byIndex(Widget, 'settings', metadata.name) },
      ],
      reconcile: ({ metadata, spec }, { cache }) =>
        void seen.push(metadata.name + (cache.get(ConfigMap, { name: spec.settings })?.data.k ?? '')),
    });
    const maps = noting();
    const controllers = [users, defineController({ for: ConfigMap, labelSelector: 'mine', reconcile: maps.reconcile })];
    const caches = [{ kind: Widget, indexes: { settings: ({ spec }) => spec.settings } }, { kind: Secret }];
    const { cache } = await started(kube, { controllers, caches }, runControllers).ready();
    await eventually(() => seen).toEqual(['a', 'b']);
    await kube.create(named(ConfigMap, 'shared', { data: { k: '1' } }));
    await kube.create(named(ConfigMap, 'mine', { metadata: { labels: { mine: '' } } }));
    await eventually(() => [seen, maps.names]).toEqual([['a', 'b', 'a1'], ['mine']]);
    expect(watched.toSorted((a, b) => a.localeCompare(b))).toEqual(['configmaps', 'secrets', 'widgets']);
    expect(cache.list(Secret)).toEqual([]);
    expect(() => cache.get(Secret, { name: 's', namespace: 'far' })).toThrow('and not in far');
    expect(() => cache.list(Namespace)).toThrow('Namespace (v1) is not cached; name it in owns, watches or caches');
  });

  test('a namespaced child of a cluster-scoped owner', async () => {
    const kube = await freshClient();
    const owner = await kube.get(Namespace, { name: kube.namespace });
    const { names, reconcile } = noting();
    await started(kube, { for: Namespace, labelSelector: owner.metadata.labels, owns: [ConfigMap], reconcile }).ready();
    await eventually(() => names).toHaveLength(1);
    await kube.create(ownedBy(owner, named(ConfigMap, 'child')));
    await eventually(() => names).toEqual([kube.namespace, kube.namespace]);
  });

  test('with generationChanged, a change of spec, and not one of status or labels', async () => {
    const kube = await freshClient();
    const a = await kube.create(widget('a'));
    const { names, reconcile } = noting();
    await started(kube, { filter: generationChanged, reconcile }).ready();
    await eventually(() => names).toEqual(['a']);
    await kube.patch(a, { subresource: 'status', merge: { status: { n: 1 } } });
    await kube.patch(a, { merge: { metadata: { labels: { k: 'v' } } } });
    await kube.create(widget('b'));
    await eventually(() => names).toEqual(['a', 'b']);
    await kube.patch(a, { merge: { spec: { n: 1 } } });
    await eventually(() => names).toEqual(['a', 'b', 'a']);
  });

  test('a change to a kind of which only the metadata is cached', async () => {
    const kube = await freshClient();
    await kube.create(named(Secret, 's', { stringData: { k: 'v' } }));
    const seen = [];
    const watches = [{ kind: Secret, map: (secret) => void seen.push(Object.keys(secret)) }];
    const { cache } = await started(kube, {
      watches,
      caches: [{ kind: Secret, metadataOnly: true }],
      reconcile() {},
    }).ready();
    expect(seen).toEqual([['apiVersion', 'kind', 'metadata']]);
    expect(() => cache.list(Secret)).toThrow('only the metadata of Secret (v1) is cached');
  });

  test.each([
    [false, ['b']],
    [true, ['a', 'b']],
  ])('being deleted, with includeDeleting %s', async (includeDeleting, expected) => {
    const kube = await freshClient();
    await kube.delete(await kube.create(widget('a')), { propagationPolicy: 'Orphan' });
    await kube.create(widget('b'));
    const { names, reconcile } = noting();
    started(kube, { includeDeleting, reconcile });
    await eventually(() => names).toEqual(expected);
  });

  test('requeueAfterMs, and a call of enqueue', async () => {
    const kube = await freshClient();
    const a = await kube.create(widget('a'));
    const { names, reconcile } = noting(() => (names.length < 3 ? { requeueAfterMs: 10 } : undefined));
    const { enqueue } = await started(kube, { reconcile }).ready();
    await eventually(() => names).toHaveLength(3);
    enqueue(a);
    await eventually(() => names).toHaveLength(4);
    enqueue({ name: 'a' });
    await eventually(() => names).toHaveLength(5);
    expect(() => enqueue(named(ConfigMap, 'a'))).toThrow('no controller here is for ConfigMap');
  });
});

describe('failures', () => {
  test('one that is thrown is retried, and a terminal one waits for a change', async () => {
    const kube = await freshClient();
    const doomed = await kube.create(widget('doomed'));
    await kube.create(widget('flaky'));
    let tries = 0;
    const { names, reconcile } = noting(({ metadata }) => {
      if (metadata.name === 'doomed') throw new TerminalError('never');
      if (++tries < 4) throw new Error(`try ${tries}`);
    });
    const { errors } = started(kube, { reconcile });
    await eventually(() => tries).toBe(4);
    expect(errors).toEqual(['doomed: never', 'flaky: try 1', 'flaky: try 2', 'flaky: try 3']);
    await kube.patch(doomed, { merge: { spec: { n: 1 } } });
    await eventually(() => names.filter((name) => name === 'doomed')).toHaveLength(2);
  });

  test('a request that misses because the object has just gone is none', async () => {
    const kube = await freshClient();
    for (const name of 'ab') await kube.create(widget(name));
    const { names, reconcile } = noting(async (object, { cache }) => {
      if (object.metadata.name === 'a') await kube.delete(object);
      await vi.waitUntil(() => cache.get(Widget, { name: 'a' }) === undefined, { timeout: 60_000 });
      await kube.get(widget('a'));
    });
    const { errors } = started(kube, { concurrency: 1, reconcile });
    await eventually(() => errors[0]).toBe('b: widgets.t.example "a" not found');
    expect(names.slice(0, 2)).toEqual(['a', 'b']);
  });

  test('a reconcile that hangs gives up its place, and its object waits for it', async () => {
    const kube = await freshClient();
    const hung = await kube.create(widget('hung'));
    const [hang, signals] = [gate(), []];
    const { names, reconcile } = noting((_, { signal }) => signals.push(signal) === 1 && hang.passed);
    const { errors } = started(kube, { concurrency: 1, reconcileTimeoutMs: 300, reconcile });
    await eventually(() => names).toEqual(['hung']);
    await kube.patch(hung, { merge: { spec: { n: 1 } } });
    await kube.create(widget('other'));
    await eventually(() => names).toEqual(['hung', 'other']);
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
    hang.open();
    await eventually(() => names).toEqual(['hung', 'other', 'hung']);
    expect(errors).toEqual(['hung: the reconcile has run for more than its reconcileTimeoutMs of 300']);
  });

  test('with no onError they are warnings, from a mapping and a misspelt result too', async () => {
    const kube = await freshClient();
    const warned = warnings();
    await kube.create(widget('a'));
    await kube.create(named(ConfigMap, 'c'));
    const watches = [
      { kind: ConfigMap, map: () => Promise.reject(new Error('unheard')) },
      { kind: ConfigMap, map: (itself) => itself },
    ];
    started(kube, { onError: undefined, watches, reconcile: () => ({ requeueAfter: 5 }) });
    await eventually(() => warned.slice(0, 3)).toEqual([
      `the controller widget, on configmap/c in ${kube.namespace}: "map" must not be async`,
      expect.stringContaining('expected a Widget to reconcile, but got a ConfigMap'),
      expect.stringMatching(/on widget.t.example\/a in .*must give \{ requeueAfterMs \}/),
    ]);
  });

  test("an unknown or forbidden kind rejects at the start, with the server's message", async () => {
    const kube = await freshClient();
    const { names, reconcile } = noting();
    await kube.create(widget('a'));
    await expect(started(kube, { owns: [{ ...Widget, kind: 'Nothing' }], reconcile }).ended).rejects.toThrow(
      'has no kind "Nothing"',
    );
    const { user } = await restricted(kube, [
      { apiGroups: ['t.example'], resources: ['widgets'], verbs: ['list', 'watch'] },
    ]);
    await expect(started(user, { owns: [Secret], reconcile }).ended).rejects.toThrow('cannot watch resource "secrets"');
    await expect(started(user, { leaderElection: { name: 'l' }, reconcile }).ended).rejects.toThrow(
      'cannot get resource "leases"',
    );
    expect(names).toEqual([]);
  });

  test.each([
    [{ for: undefined }, 'needs "for"'],
    [{ reconcile: undefined }, '"reconcile" must be a function'],
    [{ own: [] }, 'has no option "own"; did you mean'],
    [{ owns: ConfigMap }, '"owns" must be an array'],
    [{ watches: [{ kind: ConfigMap }] }, '"map" must be a function'],
    [{ concurrency: 0 }, 'concurrency must be a whole number above 0'],
    [{ reconcileTimeoutMs: 0 }, 'reconcileTimeoutMs must be a number above 0'],
    [{ gracePeriodMs: '5s' }, 'gracePeriodMs must be a number'],
    [{ finalizer: { name: 'cleanup', cleanup() {} } }, 'a name with a domain'],
    [{ caches: [{ kind: Secret }, { kind: Secret }] }, 'has Secret (v1) twice'],
    [{ leaderElection: true }, 'leaderElection needs an object'],
    [{ leaderElection: { name: 'l', leaseDurationMs: 5000 } }, 'but they are 5000, 10000 and 2000'],
    [{ endpoints: { port: '80' } }, 'needs a port number'],
  ])('refuses %o', async (options, message) => {
    await expect(runController(await freshClient(), { for: Widget, reconcile() {}, ...options })).rejects.toThrow(
      message,
    );
  });
});

describe('a stop', () => {
  test('lets running reconciles finish their writes, and starts no other', async () => {
    const kube = await freshClient();
    for (const name of 'abc') await kube.create(widget(name));
    const hold = gate();
    const { names, reconcile } = noting(async ({ metadata: { name } }, context) => {
      await hold.passed;
      await context.kube.create(named(ConfigMap, name), { signal: context.signal });
    });
    const { stop, errors } = started(kube, { concurrency: 2, reconcile });
    await eventually(() => names).toEqual(['a', 'b']);
    const stopped = stop();
    setTimeout(() => hold.open(), 200);
    await stopped;
    expect([(await kube.list(ConfigMap)).items.length, names, errors]).toEqual([2, ['a', 'b'], []]);
  });

  test('after the grace period aborts their signals and their client, and reports one that runs on', async () => {
    const kube = await freshClient();
    for (const name of ['deaf', 'heeding']) await kube.create(widget(name));
    let refusal;
    const { names, reconcile } = noting(async ({ metadata }, context) => {
      await (metadata.name === 'deaf' ? gate().passed : once(context.signal, 'abort'));
      refusal = await failureOf(context.kube.list(ConfigMap));
      throw refusal;
    });
    const { stop, errors } = started(kube, { gracePeriodMs: 100, reconcile });
    await eventually(() => names).toHaveLength(2);
    await stop();
    expect([refusal.message, errors]).toEqual([
      'the controller has stopped',
      [expect.stringMatching(/^deaf: .* ignores its signal/)],
    ]);
    expect((await kube.list(ConfigMap)).items).toEqual([]);
  });

  test('before or during the start, or by closing the client, just ends it', async () => {
    const kube = await freshClient();
    await kube.create(widget('a'));
    const { names, reconcile } = noting();
    await runController(kube, { for: Widget, reconcile, signal: AbortSignal.abort() });
    await started(kube, { reconcile }).stop();
    expect(names).toEqual([]);
    const { ready, ended, errors } = started(kube, { reconcile });
    await ready();
    kube.close();
    expect([await ended, errors]).toEqual([undefined, []]);
  });
});
