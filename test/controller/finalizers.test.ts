import { expect, test } from 'vitest';

import { addFinalizer, hasFinalizer, removeFinalizer } from '../../src/entry/controller.js';
import { eventually, failureOf, freshClient } from '../support/cluster.js';
import { started, widget } from '../support/controller.js';
import { faultyRelay } from '../support/relay.js';

const name = 't.example/cleanup';

test('F26: the controller owns its finalizer and nothing else, though its link is cut', async () => {
  const writer = await freshClient();
  const relay = await faultyRelay({ namespace: writer.namespace });
  const seen = [];
  const reconcile = (object) => void seen.push(hasFinalizer(object, name));
  await started(relay.kube, { finalizer: { name, cleanup() {} }, reconcile }).ready();
  relay.cutAfter(1000);
  const wanted = (size) => widget('a', { size }, { finalizers: ['t.example/other'] });
  await writer.serverSideApply(wanted(1), { fieldManager: 'gitops' });
  await eventually(() => seen[0]).toBe(true);
  expect(relay.cuts).toBe(1);

  const { metadata } = await writer.serverSideApply(wanted(2), { fieldManager: 'gitops' });
  expect(metadata.finalizers).toEqual(['t.example/other', name]);
  expect(metadata.managedFields.filter(({ manager }) => manager !== 'gitops').map(({ fieldsV1 }) => fieldsV1)).toEqual([
    { 'f:metadata': { 'f:finalizers': { [`v:"${name}"`]: {} } } },
  ]);
});

test('a deletion waits for a cleanup that succeeds, whatever the filter, and spares other finalizers', async () => {
  const kube = await freshClient();
  const a = await kube.create(widget('a', {}, { finalizers: ['t.example/other'] }));
  const finalizers = async () => (await kube.get(a)).metadata.finalizers;
  const steps = [];
  const cleanup = async () => {
    steps.push(await finalizers());
    if (steps.length === 1) throw new Error('not yet');
    return steps.length === 2 ? { requeueAfterMs: 1 } : undefined;
  };
  const options = { finalizer: { name, cleanup }, filter: ({ type }) => type === 'ADDED', reconcile() {} };
  const { errors } = started(kube, options);
  await eventually(finalizers).toContain(name);
  await removeFinalizer(kube, a, { name });
  await eventually(finalizers).toContain(name);
  await kube.delete(a);
  await eventually(finalizers).toEqual(['t.example/other']);
  expect([steps, errors]).toEqual([Array(3).fill(['t.example/other', name]), ['a: not yet']]);
});

test('an object that was deleted while no controller ran is cleaned up, and not reconciled', async () => {
  const kube = await freshClient();
  const a = await kube.create(widget('a', {}, { finalizers: [name] }));
  await kube.delete(a);
  const calls = [];
  started(kube, {
    finalizer: { name, cleanup: () => void calls.push('cleanup') },
    reconcile: () => void calls.push('reconcile'),
  });
  await eventually(() => kube.find(a)).toBeUndefined();
  expect(calls).toEqual(['cleanup']);
});

test("writers at once keep each other's finalizers, and none touches a namesake", async () => {
  const kube = await freshClient();
  const a = await kube.create(widget('a'));
  const names = Array.from('01234', (digit) => `t.example/f${digit}`);
  await Promise.all([...names, ...names].map((each) => addFinalizer(kube, a, { name: each })));
  expect((await kube.get(a)).metadata.finalizers.toSorted()).toEqual(names);
  await kube.delete(a);
  expect(hasFinalizer(await addFinalizer(kube, a, { name }), name)).toBe(false);
  await Promise.all(names.map((each) => removeFinalizer(kube, a, { name: each })));
  await removeFinalizer(kube, a, { name });

  const namesake = await kube.create(widget('a', {}, { finalizers: [name] }));
  await removeFinalizer(kube, a, { name });
  expect((await failureOf(addFinalizer(kube, a, { name: names[0] }))).reason).toBe('NotFound');
  expect(await kube.get(a)).toEqual(namesake);
});
