import { describe, expect, test } from 'vitest';

import { diff } from '../../src/entry/apply.js';
import { applyOne, killedAfter, LAST_APPLIED } from '../support/apply.js';
import { failureOf, freshClient } from '../support/cluster.js';
import { ConfigMap, Deployment, deployment, named, Secret } from '../support/objects.js';

const map = (data) => named(ConfigMap, 'c', { data });
const serverSide = { serverSide: true };
const managersOf = ({ metadata }) => metadata.managedFields.map(({ manager }) => manager).sort();

test("takes over what was applied client-side, hands it back, and spares another writer's field", async () => {
  const kube = await freshClient();
  await applyOne(kube, map({ a: '1', b: '1', c: '1' }));
  await kube.patch(map(), { merge: map({ theirs: '1' }), fieldManager: 'other' });
  const { action, object } = await applyOne(kube, map({ a: '2', b: '1' }), serverSide);
  expect([action, object.data]).toEqual(['configured', { a: '2', b: '1', theirs: '1' }]);
  expect(managersOf(object)).toEqual(['kubectl', 'kubectl-last-applied', 'other']);
  expect((await applyOne(kube, map({ a: '2', b: '1' }), serverSide)).action).toBe('unchanged');
  expect((await applyOne(kube, map({ a: '2' }))).object.data).toEqual({ a: '2', theirs: '1' });
});

test("another manager's field is a conflict until it is forced", async () => {
  const kube = await freshClient();
  await kube.serverSideApply(map({ a: 'theirs' }), { fieldManager: 'other' });
  const { failures } = await failureOf(applyOne(kube, map({ a: 'ours' }), serverSide));
  expect(failures[0].error).toMatchObject({ reason: 'Conflict', message: expect.stringContaining('"other": .data.a') });
  expect((await applyOne(kube, map({ a: 'ours' }), { ...serverSide, forceConflicts: true })).object.data).toEqual({
    a: 'ours',
  });
});

describe('an object too large for the annotation', () => {
  const large = 'x'.repeat(300_000);

  test.each([
    ['small', { first: '1' }],
    ['large', { first: '1', large }],
  ])('that starts %s loses each key that leaves, as it grows and shrinks', async (_, start) => {
    const kube = await freshClient();
    await applyOne(kube, map(start));
    for (const data of [{ large, a: '1', b: '1' }, { a: '2', b: '1' }, { a: '2' }]) {
      const warnings = [];
      const options = { onWarning: (message) => warnings.push(message) };
      const [change] = await diff(kube, [map(data)], options);
      const { action, object } = await applyOne(kube, map(data), options);
      expect([action, object.data, change.object.data]).toEqual(['configured', data, data]);
      expect(object.metadata.annotations?.[LAST_APPLIED]).toBeUndefined();
      expect(warnings).toEqual(Array(2).fill(expect.stringMatching(/^configmap\/c: .* so it is applied server-side$/)));
      expect((await applyOne(kube, map(data))).action).toBe('unchanged');
      expect(await diff(kube, [map(data)])).toEqual([]);
    }
  });

  test('is told from one that just fits, to the byte', async () => {
    const kube = await freshClient();
    const recordOf = async (name, size) =>
      (await applyOne(kube, named(ConfigMap, name, { data: { a: 'x'.repeat(size) } }))).object.metadata.annotations?.[
        LAST_APPLIED
      ];
    const room = 262_144 - LAST_APPLIED.length - (await recordOf('a', 0)).length;
    expect([typeof (await recordOf('b', room)), await recordOf('c', room + 1)]).toEqual(['string', undefined]);
  });

  test('overwrites another writer, unless overwriting is off', async () => {
    const kube = await freshClient();
    expect(managersOf((await applyOne(kube, map({ large, a: '1' }))).object)).toEqual(['kubectl']);
    await kube.patch(map(), { merge: map({ a: '2' }) });
    await expect(applyOne(kube, map({ large, a: '1' }), { overwrite: false })).rejects.toThrow('conflict');
    expect((await applyOne(kube, map({ large, a: '1' }))).object.data.a).toBe('1');
  });

  test('is not confused with a small one that a user applied server-side', async () => {
    const kube = await freshClient();
    await applyOne(kube, map({ a: '1' }), serverSide);
    expect((await applyOne(kube, map({ a: '1' }))).object.metadata.annotations).toHaveProperty([LAST_APPLIED]);
  });
});

test.each([
  ['a hand-over', map({ a: '1', b: '1' }), {}, map({ a: '1' }), serverSide],
  ['a shrinking', map({ a: '1', b: 'x'.repeat(300_000) }), {}, map({ a: '1' }), {}],
  [
    'a removal from stringData',
    ...[{ a: '1', b: '1' }, { a: '1' }].flatMap((stringData) => [named(Secret, 's', { stringData }), serverSide]),
  ],
])('%s that is killed after any write is finished by the next run', async (_, first, firstOptions, second, options) => {
  for (let writes = 0, wasKilled = true; wasKilled; writes++) {
    const kube = await freshClient();
    await applyOne(kube, first, firstOptions);
    wasKilled = await applyOne(killedAfter(kube, writes), second, options).then(
      () => false,
      ({ message }) => message === 'killed',
    );
    expect(Object.keys((await applyOne(kube, second, options)).object.data)).toEqual(['a']);
    expect(wasKilled || writes > 1).toBe(true);
  }
});

test('a hand-over that the server refuses is a warning, as with kubectl', async () => {
  const kube = await freshClient();
  await applyOne(kube, deployment('web'));
  // With this in another's hands, the second apply would leave a container that has no image.
  const containers = [{ name: 'app', workingDir: '/theirs' }];
  await kube.serverSideApply(named(Deployment, 'web', { spec: { template: { spec: { containers } } } }), {
    fieldManager: 'other',
  });
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  const { action } = await applyOne(kube, deployment('web', [{ name: 'new', image: 'new:1' }]), {
    ...serverSide,
    onWarning,
  });
  expect([action, warnings]).toEqual(['configured', [expect.stringMatching(/may remain: .*image: Required/)]]);
});

test('a Secret that was too large only as escaped text loses the key that leaves it', async () => {
  const kube = await freshClient();
  const warnings = [];
  const options = { prune: true, labelSelector: kube.namespace, onWarning: (message) => warnings.push(message) };
  const secret = (stringData) => named(Secret, 's', { stringData, metadata: { labels: { [kube.namespace]: '' } } });
  await applyOne(kube, secret({ a: 'b', old: '<a>1</a>'.repeat(12_000) }), options);
  expect((await applyOne(kube, secret({ a: 'b' }))).object.data).toEqual({ a: btoa('b') });
  expect(warnings).toEqual([expect.stringContaining('only an ApplySet can prune it')]);
});
