import { describe, expect, test } from 'vitest';

import { apply } from '../../src/entry/apply.js';
import { copyOf, informer, isApiError, TimeoutError } from '../../src/entry/index.js';
import {
  clientFor,
  eventually,
  failureOf,
  freshClient,
  kubeconfigWith,
  restricted,
  uniqueName,
  warnings,
} from '../support/cluster.js';
import { byName, titlesFrom } from '../support/events.js';
import { ConfigMap, definition, named, Namespace, Widget } from '../support/objects.js';
import { faultyRelay } from '../support/relay.js';
import { closedPort } from '../support/stand-in.js';

const map = (name, data = {}, labels = {}) => named(ConfigMap, name, { data, metadata: { labels } });
const namesOf = (objects) => byName(objects).map(({ metadata }) => metadata.name);
const reading = (...verbs) => [{ apiGroups: [''], resources: ['configmaps'], verbs }];

describe('lookups', () => {
  test('by name, namespace and label, over pages and namespaces', async () => {
    const [kube, other] = [await freshClient(), await freshClient()];
    const batch = uniqueName();
    const a = await kube.create(map('a', {}, { batch, tier: 'web' }));
    const twin = await other.create(map('a', {}, { batch }));
    await kube.create(map('b', {}, { batch }));
    const maps = await informer(kube, ConfigMap, { allNamespaces: true, labelSelector: { batch }, pageSize: 2 });
    expect([maps.size, maps.state]).toEqual([3, 'current']);
    expect([maps.get({ name: 'a' }), maps.get(twin.metadata), maps.get({ name: 'c' })]).toEqual([a, twin, undefined]);
    expect(maps.list({ namespace: other.namespace })).toEqual([twin]);
    expect(maps.list({ labelSelector: 'tier=web' })).toEqual([a]);
    expect(() => maps.get('a')).toThrow('expected an object, or its { name, namespace }');

    const namespaces = await informer(kube, Namespace);
    expect(namespaces.get({ name: 'default', namespace: 'ignored' }).kind).toBe('Namespace');
  });

  test('by an index, which follows changes and survives its own failure', async () => {
    const kube = await freshClient();
    const errors = [];
    const a = await kube.create(map('a', { tags: 'red,blue' }));
    await kube.create(map('b', { tags: 'red' }));
    const indexes = { tag: ({ data }) => data.tags.split(',') };
    const maps = await informer(kube, ConfigMap, { indexes, onError: (error) => errors.push(error.message) });
    const found = () => ['red', 'blue', 'green'].map((tag) => namesOf(maps.byIndex('tag', tag)).join());
    expect(found()).toEqual(['a,b', 'a', '']);
    await kube.patch(a, { merge: { data: { tags: 'green' } } });
    await kube.delete(map('b'));
    await kube.create(map('bare'));
    await eventually(() => namesOf(maps.list())).toEqual(['a', 'bare']);
    expect(found()).toEqual(['', '', 'a']);
    expect(errors).toEqual([expect.stringContaining('the index "tag" failed on bare')]);
    expect(() => maps.byIndex('tags', 'red')).toThrow('did you mean');
  });

  test('give objects that cannot be changed, but can be written back', async () => {
    const kube = await freshClient();
    const { metadata } = await kube.create(named(Widget, 'w', { spec: { list: [{ a: 1 }] } }));
    const cached = (await informer(kube, Widget, { dropManagedFields: true })).get({ name: 'w' });
    expect(() => (cached.spec.list[0].a = 2)).toThrow(TypeError);
    expect(copyOf(cached).spec.list.push({})).toBe(2);
    expect(cached.metadata).not.toHaveProperty('managedFields');
    expect((await kube.replace(cached)).metadata).toEqual(metadata);
  });

  test.each([
    [() => Promise.reject(new Error('unheard')), 'must not be async'],
    [() => {}, 'must return what to keep'],
    [
      () => ({
        get size() {
          throw new Error('lazy');
        },
      }),
      'lazy',
    ],
  ])('lack only the object for which a transform misbehaves: %#', async (misbehave, message) => {
    const kube = await freshClient();
    await Promise.all(['bad', 'good'].map((name) => kube.create(map(name))));
    const errors = [];
    const transform = ({ metadata: { name } }) => (name === 'bad' ? misbehave() : name);
    const maps = await informer(kube, ConfigMap, { transform, onError: (error) => errors.push(error.message) });
    expect([maps.list(), errors]).toEqual([['good'], [expect.stringContaining(message)]]);
  });

  test('give what a transform kept, which cannot replace the whole', async () => {
    const kube = await freshClient();
    const errors = [];
    const a = await kube.create(map('a', { size: '1', bulk: 'x' }, { tier: 'web' }));
    const transform = ({ apiVersion, kind, metadata, data }) => ({
      apiVersion,
      kind,
      metadata: { name: metadata.name },
      size: JSON.parse(data.size),
    });
    const maps = await informer(kube, ConfigMap, { transform, onError: (error) => errors.push(error.message) });
    expect(maps.list({ labelSelector: 'tier' })).toEqual([{ ...ConfigMap, metadata: { name: 'a' }, size: 1 }]);
    await expect(kube.replace(maps.get(a.metadata))).rejects.toThrow('would erase the rest');

    await kube.patch(a, { merge: { data: { size: '{' } } });
    await eventually(() => errors).toEqual([expect.stringContaining('transform failed on configmap/a')]);
    expect(maps.get(a.metadata).size).toBe(1);
    await kube.delete(a);
    await eventually(() => maps.size).toBe(0);
  });
});

test('each subscriber gets what exists and then each change, once, whenever it joins or leaves', async () => {
  const kube = await freshClient();
  const a = await kube.create(map('a'));
  const maps = await informer(kube, ConfigMap);
  const [events, brief] = [[], []];
  let late;
  maps.subscribe((event) => {
    events.push(event);
    if (event.type !== 'MODIFIED') return;
    late = titlesFrom(maps);
    unsubscribe();
  });
  const unsubscribe = maps.subscribe(({ type }) => brief.push(type));
  const changed = await kube.patch(a, { merge: { data: { k: 'v' } } });
  await kube.delete(a);
  await eventually(() => events).toEqual([
    { type: 'ADDED', object: a },
    { type: 'MODIFIED', object: changed, previous: a },
    { type: 'DELETED', object: expect.objectContaining({ data: { k: 'v' } }), previous: changed },
  ]);
  expect([late, brief]).toEqual([['ADDED a', 'DELETED a'], ['ADDED']]);
});

describe('F29', () => {
  /** Its first link is cut in the middle of the handshake. */
  async function behindRelay() {
    const relay = await faultyRelay({ namespace: (await freshClient()).namespace });
    relay.cutAfter(100);
    return relay.kube;
  }

  test("an unknown or forbidden kind rejects, with the server's message", async () => {
    const kube = await behindRelay();
    await expect(informer(kube, { ...Widget, kind: 'Nothing' })).rejects.toThrow('has no kind "Nothing"');
    await expect(informer(kube, ConfigMap, { fieldSelector: 'a=b' })).rejects.toThrow('not a known field selector');
    const { user } = await restricted(kube, reading('list'));
    const error = await failureOf(informer(user, ConfigMap));
    expect([error.reason, error.message]).toEqual(['Forbidden', expect.stringContaining('cannot watch resource')]);
  });

  test('a server that is not there rejects at once, and one that keeps failing at the time limit', async () => {
    const nowhere = clientFor(kubeconfigWith({ cluster: { server: `https://127.0.0.1:${await closedPort()}` } }));
    await expect(informer(nowhere, ConfigMap)).rejects.toThrow('connection refused');
    const relay = await faultyRelay();
    relay.partition();
    const error = await failureOf(informer(relay.kube, ConfigMap, { syncTimeoutMs: 4000 }));
    expect(error).toBeInstanceOf(TimeoutError);
    expect(error.message).toMatch(/^the list of ConfigMap objects was not complete in 4000 ms: the connection to/);
  });

  test('an abort at any request of the start rejects, and leaves no watch', async () => {
    const { namespace } = await freshClient();
    for (const last of [1, 2, 3]) {
      const controller = new AbortController();
      let requests = 0;
      const onRequest = () => () => ++requests === last && controller.abort();
      const relay = await faultyRelay({ namespace, plain: true, onRequest });
      expect(await failureOf(informer(relay.kube, ConfigMap, { signal: controller.signal }))).toBe(
        controller.signal.reason,
      );
      await eventually(() => relay.watches()).toBe(0);
      expect(requests).toBe(last);
    }
  });

  test('a stop, even from a handler, raises no error, calls no one again and closes the watch', async () => {
    const writer = await freshClient();
    const relay = await faultyRelay({ namespace: writer.namespace, plain: true });
    const errors = [];
    const maps = await informer(relay.kube, ConfigMap, { onError: (error) => errors.push(error) });
    await eventually(() => relay.watches()).toBe(1);
    maps.subscribe(() => maps.stop());
    const titles = titlesFrom(maps);
    await writer.create(map('a'));
    await eventually(() => relay.watches()).toBe(0);
    await maps.stop();
    expect([maps.state, maps.size, titles, errors]).toEqual(['stopped', 1, [], []]);
  });

  test("a handler's exception is reported, and spares the other handlers", async () => {
    const kube = await behindRelay();
    const [errors, warned] = [[], warnings()];
    const told = await informer(kube, ConfigMap, { onError: (error) => errors.push(error.message) });
    told.subscribe(() => {
      throw new Error('thrown');
    });
    told.subscribe(() => Promise.reject('rejected'));
    const titles = titlesFrom(told);
    for (const onError of [undefined, () => Promise.reject(new Error('worse'))]) {
      (await informer(kube, ConfigMap, { onError })).subscribe(() => Promise.reject(new Error('bad')));
    }
    await kube.create(map('a'));
    await eventually(() => [errors, titles, warned.toSorted((a, b) => a.localeCompare(b))]).toEqual([
      ['thrown', 'rejected'],
      ['ADDED a'],
      ['onError, told of "bad": worse', 'the informer of ConfigMap: bad'],
    ]);
  });

  test('a selector applies to the first list and to the watch', async () => {
    const kube = await behindRelay();
    const [a, b] = await Promise.all([kube.create(map('a', {}, { tier: 'web' })), kube.create(map('b'))]);
    const titles = titlesFrom(await informer(kube, ConfigMap, { labelSelector: 'tier=web' }));
    await kube.create(map('c'));
    await kube.patch(a, { merge: { metadata: { labels: null } } });
    await kube.patch(b, { merge: { metadata: { labels: { tier: 'web' } } } });
    await eventually(() => titles).toEqual(['ADDED a', 'DELETED a', 'ADDED b']);
  });
});

describe('after the start', () => {
  test('a lost permission is reported, and is picked up again', async () => {
    const writer = await freshClient();
    const { role } = await restricted(writer, reading('list', 'watch'));
    const { kube, reset } = await faultyRelay({ namespace: writer.namespace });
    const maps = await informer(kube.with({ as: role.metadata.name }), ConfigMap, { onError() {} });
    await writer.patch(role, { merge: { rules: [] } });
    await eventually(() => (maps.state === 'current' && reset(), isApiError(maps.lastError, 'Forbidden'))).toBe(true);
    expect(maps.state).toBe('stale');
    await writer.patch(role, { merge: { rules: role.rules } });
    await writer.create(map('a'));
    await eventually(() => [maps.size, maps.state, maps.lastError]).toEqual([1, 'current', undefined]);
  });

  test('a definition that is removed is reported, and followed when it is made anew under another plural', async () => {
    const kube = await freshClient();
    const group = `${uniqueName()}.example`;
    const Gizmo = { apiVersion: `${group}/v1`, kind: 'Gizmo' };
    const crd = definition('Gizmo', group);
    await apply(kube, [crd, named(Gizmo, 'a')]);
    const errors = [];
    const titles = titlesFrom(await informer(kube, Gizmo, { onError: (error) => errors.push(error.name) }));
    await kube.delete(crd);
    await eventually(() => errors).toContain('UnknownKindError');
    const names = { kind: 'Gizmo', plural: 'gizmoes' };
    const renamed = { ...crd, metadata: { name: `gizmoes.${group}` }, spec: { ...crd.spec, names } };
    await apply(kube, [renamed, named(Gizmo, 'b')]);
    await eventually(() => titles).toEqual(['ADDED a', 'DELETED a', 'ADDED b']);
  });
});
