// What an ApplySet's parent records when a run fails, or another run comes in between.
import { expect, test } from 'vitest';

import { apply, deleteApplySet } from '../../src/entry/apply.js';
import { intercepted, namesOf, restrictedUser, summaryOf } from '../support/apply.js';
import { failureOf, freshClient, uniqueName } from '../support/cluster.js';
import { ConfigMap, definition, named, Namespace, Secret, Widget } from '../support/objects.js';

const inSet = { applySet: 'set', prune: true };
const map = (name, namespace) => named(ConfigMap, name, { metadata: { namespace } });
const kindsOf = async (kube) =>
  (await kube.get(Secret, { name: 'set' })).metadata.annotations['applyset.kubernetes.io/contains-group-kinds'];

test.each([
  ['team/a', false],
  ['a,b', false],
  ['typo', false],
  ['typo', true],
])('the mistaken namespace %s does not hold up later runs, with serverSide %s', async (namespace, serverSide) => {
  const { client } = await restrictedUser(await freshClient(), ['get', 'list', 'create', 'patch', 'delete']);
  const options = { ...inSet, serverSide };
  await failureOf(apply(client, [map('a'), named(Widget, 'w'), map('b', namespace)], options));
  expect(summaryOf(await apply(client, [map('a')], options))).toEqual(['ConfigMap/a unchanged', 'Widget/w pruned']);
});

test('an object whose kind comes only during the run is not created unrecorded', async () => {
  const kube = await freshClient();
  const group = `${kube.namespace}.example`;
  const gadget = named({ apiVersion: `${group}/v1`, kind: 'Gadget' }, 'g');
  const withOperator = intercepted(kube, ['serverSideApply'], async (_, call) => {
    await apply(kube, [definition('Gadget', group)]);
    return call();
  });
  await expect(apply(withOperator, [map('a'), gadget], inSet)).rejects.toThrow('has no kind "Gadget"');
  expect(await namesOf(kube, gadget)).toEqual([]);
});

test.each([
  ['creates', []],
  ['widens', [named(Secret, 's')]],
])("a run that %s the record keeps another run's kinds", async (_, before) => {
  const kube = await freshClient();
  await apply(kube, before, inSet);
  let writes = 0;
  const overtaken = intercepted(kube, ['serverSideApply'], async (_verb, call) => {
    if (++writes === 1) await apply(kube, [named(Widget, 'w')], { applySet: 'set' });
    return call();
  });
  await apply(overtaken, [map('a')], { applySet: 'set' });
  expect((await kindsOf(kube)).split(',')).toEqual(expect.arrayContaining(['ConfigMap', 'Widget.t.example']));
});

test('the parent outlives a Namespace that cannot be deleted', async () => {
  const kube = (await freshClient()).with({ namespace: uniqueName() });
  await apply(kube, [named(Namespace, kube.namespace), map('a')], inSet);
  const refusing = intercepted(kube, ['delete'], (_, call, { kind }) =>
    kind === 'Namespace' ? kube.delete(Namespace, { name: 'default' }) : call(),
  );
  await expect(deleteApplySet(refusing, 'set')).rejects.toThrow('may not be deleted');
  expect(await kindsOf(kube)).toBe('ConfigMap,Namespace');
});

test('a parent in a default namespace that holds no member gets a warning', async () => {
  const [kube, other] = [await freshClient(), await freshClient()];
  const warnings = [];
  const options = { ...inSet, onWarning: (message) => warnings.push(message) };
  await apply(kube, [map('a', other.namespace)], options);
  await apply(kube, [map('a', other.namespace)], { ...options, namespace: kube.namespace });
  expect(warnings).toEqual([expect.stringContaining(`is kept in the namespace "${kube.namespace}"`)]);
});
