import { expect, test } from 'vitest';
import { z } from 'zod';

import { apply } from '../../src/entry/apply.js';
import { defineController, setCondition } from '../../src/entry/controller.js';
import { defineResource, definitionOf } from '../../src/entry/crd.js';
import { reconcileOnce } from '../../src/entry/testing.js';
import { eventually, failureOf, freshClient, uniqueName } from '../support/cluster.js';
import { lagging, notingWrites, started, widget } from '../support/controller.js';
import { ConfigMap, definition, named, Widget } from '../support/objects.js';

const READY = { type: 'Ready', status: true, reason: 'Serving' };
const once = (kube, object, reconcile) =>
  reconcileOnce(kube, { for: object, namespace: kube.namespace, reconcile }, object);

/** Resolves when the controller has handled every event before now, since it takes a new Widget after them. */
async function settled(kube) {
  const marker = await kube.create(widget(uniqueName()));
  await eventually(async () => (await kube.get(marker)).status).toBeDefined();
}

test('one write replaces the given fields whole and keeps the rest, and none is made for no change', async () => {
  const { writes, options } = notingWrites();
  const kube = await freshClient(options);
  const status = { theirs: 1, nodes: { a: 1, b: 2 }, gone: 1, nulled: 1, conditions: [{ type: 'Old' }] };
  const object = await kube.patch(await kube.create(widget('w')), { subresource: 'status', merge: { status } });
  const reconcile = (_, { status: writer }) => {
    writer.set({ nodes: { b: 3 }, gone: undefined });
    writer.set({ nulled: null, serial: 2n ** 60n });
    writer.condition({ ...READY, status: false });
    writer.condition(READY);
    writer.removeCondition('Old');
  };
  writes.length = 0;
  expect((await once(kube, object, reconcile)).object.status).toEqual({
    theirs: 1,
    nodes: { b: 3 },
    serial: 2n ** 60n,
    observedGeneration: 1,
    conditions: [
      { ...READY, status: 'True', message: '', observedGeneration: 1, lastTransitionTime: expect.any(String) },
    ],
  });
  await once(kube, object, reconcile);
  expect(writes).toEqual(['PATCH widgets/w/status']);
});

test('a status that was changed during the run is set back to what the run began with', async () => {
  const kube = await freshClient();
  const write = (object, status) => kube.patch(object, { subresource: 'status', merge: { status } });
  const object = await write(await kube.create(widget('w')), { phase: 'Idle', observedGeneration: 1 });
  const after = await once(kube, object, async (_, { status, cache }) => {
    await write(object, { phase: 'Busy' });
    await eventually(() => cache.get(Widget, object).status.phase).toBe('Busy');
    status.set({ phase: 'Idle' });
  });
  expect(after.object.status.phase).toBe('Idle');
});

test('a defined kind can be spread, and keeps a condition with no word of it in its schema', async () => {
  const kube = await freshClient();
  const names = { group: `${uniqueName()}.example`, version: 'v1', kind: 'Site' };
  const Site = defineResource({ ...names, spec: z.object({}), status: z.strictObject({ url: z.string().optional() }) });
  await apply(kube, [definitionOf([Site])], { wait: true });
  const { object } = await once(
    kube,
    await kube.create({ ...Site, metadata: { name: 's' }, spec: {} }),
    (_, { status }) => {
      status.set({ url: 'u' });
      status.condition(READY);
    },
  );
  expect(object.status).toEqual({ url: 'u', conditions: [expect.objectContaining({ type: 'Ready', status: 'True' })] });
  expect(await Site.validate(object)).toEqual([]);
});

test('a condition that ends a run as it began keeps its time', async () => {
  const kube = await freshClient();
  const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: '2020-01-01T00:00:00Z' }];
  const object = await kube.patch(await kube.create(widget('w')), {
    subresource: 'status',
    merge: { status: { conditions } },
  });
  const after = await once(kube, object, (_, { status }) => {
    status.condition({ ...READY, status: 'Unknown' });
    status.condition(READY);
  });
  expect(after.object.status.conditions).toMatchObject(conditions);
});

test('a run that throws writes too, beside a second writer, and for the generation that it saw', async () => {
  const kube = await freshClient();
  const object = await kube.create(widget('w'));
  const error = new Error('no luck');
  const run = once(kube, object, async (_, { status }) => {
    status.condition(READY);
    await kube.patch(object, { merge: { spec: { n: 2 } } });
    await setCondition(kube, object, { ...READY, type: 'Theirs', observedGeneration: 2 });
    throw error;
  });
  expect(await failureOf(run)).toBe(error);
  expect((await kube.get(object)).status).toMatchObject({
    observedGeneration: 1,
    conditions: [
      { type: 'Theirs', observedGeneration: 2 },
      { type: 'Ready', observedGeneration: 1 },
    ],
  });
});

test('a namesake gets no status', async () => {
  const kube = await freshClient();
  const { object } = await once(kube, await kube.create(widget('w')), async (old, { status }) => {
    status.set({ url: 'old' });
    await kube.delete(old);
    await kube.create(widget('w'));
  });
  expect([object, (await kube.get(widget('w'))).status]).toEqual([undefined, undefined]);
});

test('observedGeneration is left out where the schema lacks it, and any other dropped field is an error', async () => {
  const { writes, options } = notingWrites();
  const kube = await freshClient(options);
  const text = { type: 'string' };
  const properties = { type: text, status: text, reason: text, message: text, lastTransitionTime: text };
  const fields = { url: text, conditions: { type: 'array', items: { type: 'object', properties } } };
  const group = `${uniqueName()}.example`;
  await apply(kube, [
    definition('Plain', group, { type: 'object', properties: { status: { type: 'object', properties: fields } } }),
  ]);
  const object = await kube.create(named({ apiVersion: `${group}/v1`, kind: 'Plain' }, 'p'));
  let runs = 0;
  const reconcile = (_, { status }) => (status.condition(READY), { requeueAfterMs: ++runs < 3 ? 0 : undefined });
  writes.length = 0;
  const { errors, stop } = started(kube, { for: object, reconcile });
  await eventually(() => runs).toBe(3);
  await stop();
  expect([errors, writes]).toEqual([[], ['PATCH plains/p/status']]);
  await expect(once(kube, object, (_, { status }) => status.set({ url: 'u', ulr: 'u' }))).rejects.toThrow(
    `the server dropped status.ulr from plain.${group}/p`,
  );
});

test('a status that differs each time causes no run, and a change by another writer does', async () => {
  const kube = await freshClient();
  const object = await kube.create(widget('w'));
  const seen = [];
  const reconcile = async ({ metadata, spec, status: before }, { status }) => {
    status.set({ at: uniqueName() });
    if (metadata.name !== 'w') return;
    seen.push([spec.n, before?.theirs]);
    if (spec.n === undefined) await kube.patch(object, { merge: { spec: { n: 1 } } });
    if (before?.theirs) throw new Error('waits for its backoff');
  };
  const watches = [{ kind: Widget, map: (each) => each }];
  started(kube, { reconcile, watches, concurrency: 1, backoff: { firstMs: 300_000 } });
  await eventually(async () => (await kube.get(object)).status?.observedGeneration).toBe(2);
  await kube.patch(object, { subresource: 'status', merge: { status: { theirs: true } } });
  await settled(kube);
  await settled(kube);
  expect(seen).toEqual([
    [undefined, undefined],
    [1, undefined],
    [1, true],
  ]);
});

test.each([
  ['late', 20],
  ['never', undefined],
])('the next run sees the last write, though its event comes %s', async (_, lagMs) => {
  const kube = await freshClient();
  const slow = lagging(kube);
  await kube.create(widget('w'));
  const seen = [];
  const reconcile = (object, { cache, status }) => {
    seen.push([object, cache.get(Widget, object), ...cache.list(Widget)].map((each) => each.status?.count));
    if (seen.length > 1) return undefined;
    slow.hold();
    if (lagMs !== undefined) setTimeout(slow.release, lagMs);
    status.set({ count: 1 });
    return { requeueAfterMs: 0 };
  };
  const { stop } = started(slow.kube, { reconcile });
  await eventually(() => seen[1]).toEqual([1, 1, 1]);
  await Promise.all([stop(), slow.release()]);
});

test('mistakes are named', async () => {
  const kube = await freshClient();
  const [map, object] = [await kube.create(named(ConfigMap, 'm')), await kube.create(widget('w'))];
  await expect(once(kube, map, (_, { status }) => status.set({}))).rejects.toThrow('has no status subresource');
  await expect(once(kube, object, (_, { status }) => status.condition({ type: 'T' }))).rejects.toThrow('needs a type');
  let late;
  await once(kube, object, (_, { status }) => void (late = status));
  expect(() => late.set({})).toThrow('the reconcile has ended');
  const picky = defineController({ for: Widget, labelSelector: uniqueName(), reconcile() {} });
  await expect(reconcileOnce(kube, picky, map)).rejects.toThrow(
    'is for Widget (t.example/v1), but was given a ConfigMap',
  );
  await expect(reconcileOnce(kube, picky, object)).rejects.toThrow('which is outside its labelSelector');
});

test('a reason that the server would refuse is an error at the call, and a long message is cut', async () => {
  const kube = await freshClient();
  const Site = defineResource({ group: `${kube.namespace}.example`, version: 'v1', kind: 'Site', conditions: true });
  await apply(kube, [definitionOf([Site])], { wait: true });
  const { object } = await once(kube, await kube.create(Site({ metadata: { name: 's' } })), (_, { status }) => {
    expect(() => status.condition({ ...READY, reason: 'Not yet' })).toThrow('reason must be one word in CamelCase');
    expect(() => status.condition({ ...READY, type: 'Is ready' })).toThrow('type must be one word');
    status.condition({ ...READY, message: '😀'.repeat(40_000) });
  });
  expect(object.status.conditions[0].message).toBe(`${'😀'.repeat(8191)}...`);
});

test('failureCondition shows an error until a run succeeds, and leaves a reason that the run gave', async () => {
  const kube = await freshClient();
  const object = await kube.create(widget('w'));
  const after = async (condition, error) => {
    const reconcile = (_, { status }) => {
      if (condition) status.condition(condition);
      if (error) throw new Error(error);
    };
    const controller = { for: Widget, namespace: kube.namespace, failureCondition: 'Ready', reconcile };
    expect(
      await reconcileOnce(kube, controller, object).then(
        () => {},
        ({ message }) => message,
      ),
    ).toBe(error);
    return (await kube.get(object)).status.conditions.map(({ status, reason, message }) => [status, reason, message]);
  };
  expect(await after(READY)).toEqual([['True', 'Serving', '']]);
  expect(await after(undefined, 'no room')).toEqual([['False', 'ReconcileFailed', 'no room']]);
  const failed = await kube.get(object);
  await after(READY, 'no room');
  expect(await kube.get(object)).toEqual(failed);
  expect(await after()).toEqual([]);
  expect(await after({ ...READY, status: false, reason: 'Full' }, 'no room')).toEqual([['False', 'Full', '']]);
});
