import { inspect } from 'node:util';

import { applyPatch } from 'diff';
import { expect, test } from 'vitest';

import { unifiedDiff } from '../../src/apply/diff/unified-diff.js';
import { apply, diff } from '../../src/entry/apply.js';
import { intercepted, summaryOf } from '../support/apply.js';
import { failureOf, freshClient, uniqueName } from '../support/cluster.js';
import { ConfigMap, definition, deployment, named, Namespace, Secret, Widget } from '../support/objects.js';

const changedLines = ({ text }) =>
  text
    .split('\n')
    .slice(3)
    .filter((line) => /^[-+]/.test(line));

test.each([false, true])('says what an apply would do, and does none of it, with serverSide %s', async (serverSide) => {
  const kube = await freshClient();
  const options = { serverSide, applySet: 'set', prune: true };
  const map = (data) => named(ConfigMap, 'c', { data });
  await apply(kube, [map({ a: '1', b: '1' }), deployment('web'), named(Widget, 'old')], options);
  const input = [map({ a: '2' }), deployment('web'), named(Widget, 'new')];
  const changes = await diff(kube, input, options);
  expect(summaryOf(changes)).toEqual(['ConfigMap/c configured', 'Widget/new created', 'Widget/old pruned']);
  expect(changedLines(changes[0])).toEqual(['-  a: "1"', '-  b: "1"', '+  a: "2"']);
  expect(changes[0].text).toContain(`--- LIVE/v1.ConfigMap.${kube.namespace}.c\n`);
  expect(summaryOf((await apply(kube, input, options)).filter(({ action }) => action !== 'unchanged'))).toEqual(
    summaryOf(changes),
  );
  expect(await diff(kube, input, options)).toEqual([]);
});

test.each([false, true])('shows no value of a Secret, with serverSide %s', async (serverSide) => {
  const kube = await freshClient();
  const namespace = uniqueName();
  const secret = (name, stringData, metadata) => named(Secret, name, { stringData, metadata });
  const options = { applySet: 'set', prune: true };
  await apply(kube, [secret('s', { same: 'hunter1', changed: 'hunter2' }), secret('old', { a: 'hunter3' })], options);
  const input = [
    secret('s', { same: 'hunter1', changed: 'hunter4' }),
    secret('new', { a: 'hunter5' }, { namespace, annotations: { copy: '{"data": {"a": "hunter5"}}' } }),
    named(Namespace, namespace),
  ];
  const changes = await diff(kube, input, { ...options, serverSide, forceConflicts: serverSide });
  expect(summaryOf(changes).slice(1)).toEqual(['Secret/s configured', 'Secret/new created', 'Secret/old pruned']);
  expect(changedLines(changes[1]).slice(0, 2)).toEqual(["-  changed: '*** (before)'", "+  changed: '*** (after)'"]);
  expect(inspect(changes, { depth: null })).not.toMatch(new RegExp(`hunter|${btoa('hunter')}`));
});

test('shows an object of a kind that the input would define, under a name that is no path', async () => {
  const group = `${uniqueName()}.example`;
  const kube = await freshClient();
  const [, change] = await diff(kube, [
    definition('Gadget', group),
    named({ apiVersion: `${group}/v1`, kind: 'Gadget' }, '../g'),
  ]);
  expect([change.action, change.fileName]).toEqual(['created', `${group}.v1.Gadget.${kube.namespace}...%2Fg`]);
});

test("leaves out another writer's change that comes between its read and its dry run", async () => {
  const kube = await freshClient();
  await apply(kube, [named(ConfigMap, 'c', { data: { a: '1' } })]);
  const racing = intercepted(kube, ['patch'], (_, call, target) =>
    kube.patch(target, { merge: { data: { theirs: '1' } } }).then(call),
  );
  const [change] = await diff(racing, [named(ConfigMap, 'c', { data: { a: '2' } })]);
  expect(changedLines(change)).toEqual(['-  a: "1"', '+  a: "2"']);
});

const lines = (count, prefix) => Array.from({ length: count }, (_, index) => `${prefix}${index}\n`).join('');

test.each([
  ['', 'a\n', '@@ -0,0 +1 @@'],
  ['a\nb\n', '', '@@ -1,2 +0,0 @@'],
  [lines(9, 'a'), lines(9, 'a').replace('a5', 'b'), '@@ -3,7 +3,7 @@'],
  [lines(4000, 'a'), lines(4000, 'b'), '@@ -1,4000 +1,4000 @@'],
])('a unified diff turns one text into the other: %#', (before, after, range) => {
  const text = unifiedDiff(['old', 'new'], before, after);
  expect([text.split('\n')[3], applyPatch(before, text)]).toEqual([range, after]);
});

test("a failed diff, and a misplaced field, show none of a Secret's values", async () => {
  const kube = await freshClient();
  await kube.create(named(Secret, 's', { data: { live: 'SECRET00' } }));
  const secret = named(Secret, 's', { stringData: { a: 'SECRET' } });
  const { outcomes, failures } = await failureOf(diff(kube, [secret, { ...secret, metadata: { name: 'not a name' } }]));
  expect([outcomes[0].object.data, failures[0].object.stringData]).toEqual([{ a: '***', live: '***' }, { a: '***' }]);

  const namespace = uniqueName();
  const misplaced = named(Secret, 's', { stringdata: { a: 'SECRET' }, metadata: { namespace, data: { a: 'SECRET' } } });
  const [, change] = await diff(kube, [named(Namespace, namespace), misplaced], { fieldValidation: 'Warn' });
  expect(change.text).toContain("stringdata:\n+  a: '***'");
  expect(JSON.stringify(change)).not.toContain('SECRET');
});

test('a server-side diff may prune by label', async () => {
  const kube = await freshClient();
  const labelSelector = { app: kube.namespace };
  const [a, b] = ['a', 'b'].map((name) => named(ConfigMap, name, { metadata: { labels: labelSelector } }));
  await apply(kube, [a, b]);
  expect(summaryOf(await diff(kube, [a], { serverSide: true, prune: true, labelSelector }))).toContain(
    'ConfigMap/b pruned',
  );
});

test('takes the very options of the apply that follows', async () => {
  const kube = await freshClient();
  const heard = [];
  const options = {
    applySet: 'set',
    prune: true,
    wait: true,
    deletion: { wait: true },
    onOutcome: (outcome) => heard.push(outcome),
  };
  await apply(kube, [named(ConfigMap, 'old')], options);
  const changes = await diff(kube, [named(ConfigMap, 'new')], options);
  expect(summaryOf(changes)).toEqual(['ConfigMap/new created', 'ConfigMap/old pruned']);
  expect(summaryOf(heard)).toEqual(['ConfigMap/old created']);
  await kube.get(ConfigMap, { name: 'old' });
});
