import { setTimeout as sleep } from 'node:timers/promises';

import { describe, expect, onTestFinished, test } from 'vitest';

import { configOf, ENTRIES, freshConfig } from '../support/client-node.js';
import { eventually, failureOf, warnings } from '../support/cluster.js';
import { ConfigMap, named, Widget } from '../support/objects.js';
import { faultyRelay } from '../support/relay.js';

function recorded(informer) {
  const [events, errors] = [[], []];
  for (const verb of ['add', 'update', 'delete'])
    informer.on(verb, ({ metadata }) => events.push(`${verb} ${metadata.name}`));
  informer.on('error', (error) => errors.push(error));
  onTestFinished(() => informer.stop());
  return { informer, events, errors };
}

describe.each(ENTRIES)('$entry', ({ entry, k8s }) => {
  const argumentsOf = (values) => (entry === 'v0' ? Object.values(values) : [values]);

  async function setUp(labelSelector) {
    const { kube, namespace } = await freshConfig(k8s);
    const relay = await faultyRelay({ namespace, plain: true });
    const kc = configOf(k8s, relay.kubeconfig);
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    const list = () => kc.makeApiClient(k8s.CoreV1Api).listNamespacedConfigMap(...argumentsOf({ namespace }));
    const create = (name, labels) => kube.create(named(ConfigMap, name, { metadata: { labels } }));
    return { kube, kc, relay, path, list, create, ...recorded(k8s.makeInformer(kc, path, list, labelSelector)) };
  }

  test('it selects in its first list too, holds one form, and goes on after a broken connection', async () => {
    const { informer, events, errors, relay, create, kube } = await setUp('tier=web');
    await Promise.all([create('a', { tier: 'web' }), create('other')]);
    await informer.start();
    expect(events).toEqual(['add a']);
    // An event shows that the watch has been answered. One that breaks sooner is sent again, with no error.
    await create('b', { tier: 'web' });
    await eventually(() => events).toEqual(['add a', 'add b']);
    relay.reset();
    await create('c', { tier: 'web' });
    await eventually(() => events).toEqual(['add a', 'add b', 'add c']);
    expect(informer.list(kube.namespace).map(({ metadata }) => metadata.creationTimestamp)).toEqual(
      Array(3).fill(expect.any(Date)),
    );
    expect(errors.map(({ cause }) => cause.code)).toEqual(['ECONNRESET']);
    await informer.start();
    expect(relay.watches()).toBe(1);
  });

  test('after an expired watch, an object that was made anew is deleted and added', async () => {
    const { kube, path, list, create } = await setUp();
    const made = [await create('a'), await create('b')];
    let tell;
    const watch = { watch: async (_, __, callback) => ((tell = callback), new AbortController()) };
    const { informer, events, errors } = recorded(new k8s.ListWatch(path, watch, list, false));
    await informer.start();
    for (const object of made) await kube.delete(object);
    await create('a');
    tell('ERROR', { kind: 'Status', code: 410 });
    await eventually(() => events).toEqual(['add a', 'add b', 'delete a', 'delete b', 'add a']);
    expect([informer.list().length, informer.get('b', kube.namespace), errors]).toEqual([1, undefined, []]);
  });

  test('a stop is quiet, even during the start, and a later start reports only what has changed', async () => {
    const { informer, events, errors, relay, create } = await setUp();
    await create('a');
    await Promise.all([informer.start(), informer.stop()]);
    await sleep(300);
    expect([relay.watches(), events]).toEqual([0, []]);
    await informer.start();
    await informer.stop();
    await create('b');
    await eventually(relay.watches).toBe(0);
    await informer.start();
    expect([events, errors]).toEqual([['add a', 'add b'], []]);
  });

  test("a kind that does not exist fails the start, and a handler's exception is reported", async () => {
    const { kc, informer, errors, events, create } = await setUp();
    const list = () =>
      kc
        .makeApiClient(k8s.CustomObjectsApi)
        .listClusterCustomObject(...argumentsOf({ group: 'no.example', version: 'v1', plural: 'nones' }));
    const missing = recorded(k8s.makeInformer(kc, '/apis/no.example/v1/nones', list));
    expect([await failureOf(missing.informer.start())]).toEqual(missing.errors);
    expect(missing.errors[0]).toBeInstanceOf(k8s.HttpError ?? k8s.ApiException);

    informer.on('change', () => Promise.reject(new Error('oops')));
    await informer.start();
    for (const name of ['a', 'b']) await create(name);
    await eventually(() => [events.length, errors.map(({ message }) => message)]).toEqual([2, ['oops', 'oops']]);
  });

  test('a list that has no versions or uids will do, and a stand-in Watch can wait for its events', async () => {
    const list = { items: [{ metadata: { name: 'a' } }] };
    let tell;
    const watch = { watch: async (_, query, callback) => void (tell = callback) };
    const { informer, events } = recorded(new k8s.ListWatch('/a', watch, async () => ({ ...list, body: list }), false));
    await informer.start();
    for (const metadata of [{ name: 'a' }, { name: 'a', uid: 'u', resourceVersion: '2' }])
      await tell('MODIFIED', { metadata });
    expect(events).toEqual(['add a', 'update a', 'update a']);
  });

  test('a stop from a handler loses no event', async () => {
    const { informer, events, create } = await setUp();
    for (const name of ['a', 'b']) await create(name);
    informer.on('add', () => informer.stop());
    await informer.start();
    expect(events).toEqual(['add a', 'add b']);
  });

  test('fed by CustomObjectsApi, it holds plain data throughout', async () => {
    const { kube, kc } = await setUp();
    const { namespace } = kube;
    const list = () =>
      kc
        .makeApiClient(k8s.CustomObjectsApi)
        .listNamespacedCustomObject(
          ...argumentsOf({ group: 't.example', version: 'v1', namespace, plural: 'widgets' }),
        );
    const widgets = [await kube.create(named(Widget, 'a'))];
    const { informer } = recorded(k8s.makeInformer(kc, `/apis/t.example/v1/namespaces/${namespace}/widgets`, list));
    await informer.start();
    widgets.push(await kube.create(named(Widget, 'b')));
    await eventually(() => informer.list()).toEqual(widgets);
  });

  test('a Watch reports what its callback throws, and is done once, however it ends', async () => {
    const { kc, path, create, relay } = await setUp();
    const [printed, endings] = [warnings(), []];
    const watch = (at, query = {}) =>
      new k8s.Watch(kc).watch(
        at,
        query,
        (type) => {
          throw new Error(type);
        },
        (error) => endings.push(error),
      );
    await create('a');
    const request = await watch(path);
    await eventually(() => printed).toEqual(["a watch's callback: ADDED"]);
    request.abort();
    await eventually(relay.watches).toBe(0);
    await watch('/apis/no.example/v1/nones');
    await watch(path, { timeoutSeconds: 1 });
    await eventually(() => endings).toMatchObject([
      { message: expect.stringContaining('aborted') },
      { statusCode: 404 },
      null,
    ]);
  });
});
