import fc from 'fast-check';
import { expect, test } from 'vitest';

import { apply, edit } from '../../src/entry/apply.js';
import { parse } from '../../src/entry/yaml.js';
import { writeForEditing } from '../../src/yaml/stringify.js';
import { intercepted, summaryOf } from '../support/apply.js';
import { freshClient } from '../support/cluster.js';
import { ConfigMap, definition, deployment, named, Secret, Widget } from '../support/objects.js';
import { jsonData, seeded } from '../support/properties.js';

/** An editor that makes one change in each round, and keeps what it was shown. */
function editorOf(...changes) {
  const shown = [];
  return { shown, editor: async (text) => changes[shown.push(text) - 1](text) };
}
const replace = (from, to) => (text) => text.replace(from, to);

test.each([
  [
    named(Widget, 'w', { spec: { id: 9007199254740993n, size: 1 } }),
    replace('size: 1', 'size: 2'),
    { merge: { spec: { size: 2 } } },
  ],
  [deployment('web'), replace('replicas: 1', 'replicas: 2'), { strategic: { spec: { replicas: 2 } } }],
])('sends only what changed in a $kind, so that a change made meanwhile stays', async (object, change, patch) => {
  const kube = await freshClient();
  const live = await kube.create(object);
  await kube.patch(live, { merge: { metadata: { labels: { theirs: 'x' } } } });
  const sent = [];
  const recording = intercepted(
    kube,
    ['patch'],
    (_, call, __, { merge, strategic }) => sent.push({ merge, strategic }) && call(),
  );
  const [outcome] = await edit(recording, [live], { editor: editorOf(change).editor });
  const [[format, changed]] = Object.entries(patch);
  expect(sent.at(-1)).toEqual({ [format]: { ...changed, metadata: { resourceVersion: expect.any(String) } } });
  expect(outcome.object.metadata.labels.theirs).toBe('x');
});

test('shows each line of a value on a line of its own, and keeps its bytes', async () => {
  const kube = await freshClient();
  const live = await kube.create(
    named(ConfigMap, 'c', { data: { a: 'one \ntwo\n', b: '\t😀\n# not a comment', c: 'x\r\n y\r\n' } }),
  );
  const { editor, shown } = editorOf(replace('two', 'three'));
  const [{ object }] = await edit(kube, [live], { editor });
  expect(shown[0]).toContain(
    '  a: |\n    one \n    two\n  b: |2-\n    \t😀\n    # not a comment\n  c: "x\\r\\n\\\n    \\ y\\r\\n"\n',
  );
  expect(object.data).toEqual({ ...live.data, a: 'one \nthree\n' });
});

test('any data survives being written for an edit', () => {
  fc.assert(
    fc.property(jsonData().mapping, (data) => {
      expect(parse(writeForEditing(data))).toStrictEqual(data);
    }),
    seeded(2000),
  );
});

test('opens again with each mistake on top, at its line, and saves no object twice', async () => {
  const kube = await freshClient();
  const objects = [
    await kube.create(named(ConfigMap, 'a', { data: { x: 'one' } })),
    await kube.create(deployment('web')),
  ];
  const { editor, shown } = editorOf(
    replace('replicas: 1', 'replicas: [1'),
    (text) => text.replace('[1', '-1').replace('x: one', 'x: two'),
    (text) => text.replace('replicas: -1', 'replicas: 2').replace('name: web', 'name: other'),
    replace('name: other', 'name: web'),
  );
  expect(summaryOf(await edit(kube, objects, { editor }))).toEqual(['ConfigMap/a edited', 'Deployment/web edited']);
  const errors = shown.map((text) => text.match(/^# error: .*/gm));
  expect(errors).toEqual([
    null,
    [expect.stringMatching(/line \d+: /)],
    [expect.stringMatching(/deployment.apps\/web: .*must be greater than or equal to 0/)],
    [expect.stringContaining('name and namespace cannot be edited')],
  ]);
  const line = Number(/line (\d+)/.exec(errors[3][0])[1]);
  expect(shown[3].split('\n')[line - 1]).toBe('- apiVersion: apps/v1');
});

test('ends on no change or an empty text, and fails on the same mistake twice', async () => {
  const kube = await freshClient();
  const live = await kube.create(named(ConfigMap, 'c'));
  for (const change of [String, () => '# gone\n', (text) => `${text}# a comment\n`.replaceAll('\n', '\r\n')]) {
    expect(await edit(kube, [live], { editor: editorOf(change).editor })).toEqual([]);
  }
  const { editor } = editorOf((text) => `${text}typo: 1\n`, String);
  await expect(edit(kube, [live], { editor })).rejects.toThrow(/still not valid: .*unknown field "typo"/);
});

test('decodes a Secret, apart from what is not text', async () => {
  const kube = await freshClient();
  const live = await kube.create(
    named(Secret, 's', { data: { binary: '/w==' }, stringData: { kept: '\ufeffé\n', changed: 'old', gone: 'x' } }),
  );
  const { editor, shown } = editorOf(
    replace('changed: old\n  gone: x', 'changed: 12'),
    replace('changed: 12', 'changed: "12"'),
  );
  const [{ object }] = await edit(kube, [live], { editor, decode: true });
  expect(shown[1]).toContain('"changed" must be a string');
  expect(object.data).toEqual({ binary: '/w==', kept: live.data.kept, changed: btoa('12') });
});

test('edits one of two ports that share a number, though the status has changed meanwhile', async () => {
  const kube = await freshClient();
  const ports = ['TCP', 'UDP'].map((protocol) => ({ name: protocol.toLowerCase(), containerPort: 53, protocol }));
  const live = await kube.create(deployment('web', [{ name: 'app', image: 'i', ports }]));
  await kube.patch(live, { subresource: 'status', merge: { status: { replicas: 1 } } });
  const [{ object }] = await edit(kube, [live], { editor: editorOf(replace('name: udp', 'name: dns')).editor });
  expect(object.spec.template.spec.containers[0].ports).toEqual([ports[0], { ...ports[1], name: 'dns' }]);
  await expect(edit(kube, [live], { editor: editorOf(replace('name: tcp', 'name: t')).editor })).rejects.toThrow(
    'modified',
  );
});

test('warns of a change to the status, which only its subresource takes', async () => {
  const kube = await freshClient();
  const live = await kube.create(named(Widget, 'w'));
  const warnings = [];
  const options = { editor: async (text) => `${text}status: {a: 1}\n`, onWarning: (message) => warnings.push(message) };
  await edit(kube, [live], options);
  expect((await edit(kube, [live], { ...options, subresource: 'status' }))[0].object.status).toEqual({ a: 1 });
  expect(warnings).toEqual(['widget.t.example/w: its status can only be edited as a subresource']);
});

test.each([ConfigMap, Widget])('a $kind that was made anew during the edit is spared', async (kind) => {
  const kube = await freshClient();
  const object = named(kind, 'o', { data: { a: 'one' } });
  const live = await kube.create(object);
  await kube.delete(live);
  const namesake = await kube.create(object);
  await expect(edit(kube, [live], { editor: async (text) => text.replace('a: one', 'a: two') })).rejects.toThrow(
    /uid/i,
  );
  expect(await kube.get(object)).toEqual(namesake);
});

const env = (...names) => names.map((name) => ({ name, value: `of-${name}` }));
const app = (fields) => ({ spec: { template: { spec: { containers: [{ name: 'app', ...fields }] } } } });
const web = deployment('web', [{ name: 'app', image: 'app:1', args: ['one', 'two'], env: env('A', 'B', 'C') }]);
const widget = named(Widget, 'w', { spec: { size: 1, users: ['dev', 'revoked'], tls: { mode: 'lax' } } });
const reordered = { '$setElementOrder/env': ['C', 'B', 'A'].map((name) => ({ name })) };

test.each([
  ['spec.users', widget, { merge: { spec: { users: ['dev'] } } }, replace('- dev', '- ops')],
  ['spec.size', widget, { merge: { spec: { size: 5 } } }, replace('size: 1', 'size: 2')],
  ['spec.tls.mode', widget, { merge: { spec: { tls: { mode: 'strict' } } } }, replace(/ {2}tls:\n.*\n/, '')],
  ['app.args', web, { strategic: app({ args: ['one'] }) }, replace('- one', '- first')],
  ['env.B.name', web, { strategic: app({ env: [{ name: 'B', $patch: 'delete' }] }) }, replace('of-B', 'new')],
  ['app.env', web, { strategic: app(reordered) }, replace('of-B', 'new')],
])('an edit that would undo a change to %s is a conflict', async (field, object, theirs, change) => {
  const kube = await freshClient();
  const live = await kube.create(object);
  const changed = await kube.patch(live, theirs);
  await expect(edit(kube, [live], { editor: editorOf(change).editor })).rejects.toMatchObject({
    reason: 'Conflict',
    message: expect.stringContaining(field),
  });
  expect(await kube.get(live)).toEqual(changed);
});

test('an edit of a merged list keeps the items that another writer added, changed and removed', async () => {
  const kube = await freshClient();
  const live = await kube.create(web);
  const theirs = [{ name: 'A', value: 'theirs' }, { name: 'C', $patch: 'delete' }, ...env('D')];
  await kube.patch(live, { strategic: app({ env: theirs }) });
  const [{ object }] = await edit(kube, [live], { editor: editorOf(replace('of-B', 'ours')).editor });
  expect(object.spec.template.spec.containers[0].env.map(({ value }) => value)).toEqual(['theirs', 'of-D', 'ours']);
});

test('a change that lands just before the patch, or that an earlier save merged, is not undone', async () => {
  const kube = await freshClient();
  const revoke = (live) => kube.patch(live, { merge: { spec: { users: ['dev'] } } });
  const live = await kube.create(widget);
  const writers = [() => kube.patch(live, { merge: { spec: { size: 3 } } }), () => revoke(live)];
  const raced = intercepted(kube, ['patch'], (_, call) => Promise.resolve(writers.shift()?.()).then(call));
  await expect(edit(raced, [live], { editor: editorOf(replace('- dev', '- ops')).editor })).rejects.toThrow('undo');

  const objects = [await kube.create(named(Widget, 'second', { spec: widget.spec })), await kube.create(web)];
  await revoke(objects[0]);
  const { editor } = editorOf(
    (text) => text.replace('size: 1', 'size: 2').replace('replicas: 1', 'replicas: -1'),
    replace('- dev', '- ops'),
  );
  await expect(edit(kube, objects, { editor })).rejects.toThrow('spec.users');
  expect((await kube.get(objects[0])).spec).toMatchObject({ size: 2, users: ['dev'] });
});

test('removing serviceAccountName removes its alias, but not the reverse', async () => {
  const kube = await freshClient();
  await kube.create(web);
  const live = await kube.patch(web, { merge: { spec: { template: { spec: { serviceAccountName: 'admin' } } } } });
  for (const [field, left] of [
    ['serviceAccount', 'admin'],
    ['serviceAccountName', undefined],
  ]) {
    const [{ object }] = await edit(kube, [live], { editor: editorOf(replace(`${field}: admin`, '')).editor });
    expect(object.spec.template.spec.serviceAccountName).toBe(left);
  }
});

const ofScale = (...changes) => ({ subresource: 'scale', editor: editorOf(...changes).editor });

test('edits the Scale of each object, though two of different kinds have one name', async () => {
  const kube = await freshClient();
  const objects = [
    await kube.create(web),
    await kube.create({ ...web, kind: 'StatefulSet', spec: { ...web.spec, replicas: 5 } }),
  ];
  const { editor, shown } = editorOf(
    (text) => text.replace('replicas: 5', 'replicas: -1').replace('replicas: 1', 'replicas: 0'),
    (text) => text.replace('replicas: -1', 'replicas: 7').replace(objects[1].metadata.uid, 'lost'),
    replace('uid: lost', `uid: ${objects[1].metadata.uid}`),
  );
  expect(summaryOf(await edit(kube, objects, { subresource: 'scale', editor }))).toEqual([
    'Scale/web edited',
    'Scale/web edited',
  ]);
  expect(shown[1]).toContain('# error: statefulset.apps/web: ');
  expect(shown[2]).toContain('uid, name and namespace cannot be edited');
  expect(await Promise.all(objects.map(async (each) => (await kube.get(each)).spec.replicas))).toEqual([0, 7]);
});

test('edits the Scale of a custom kind, past a change to the rest of the object', async () => {
  const kube = await freshClient();
  const crd = definition('Herd', `${kube.namespace}.example`);
  crd.spec.versions[0].subresources.scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
  const herd = named({ apiVersion: `${crd.spec.group}/v1`, kind: 'Herd' }, 'h', { spec: { size: 1 } });
  await apply(kube, [crd, herd]);
  const change = async (text) => {
    await kube.patch(herd, { merge: { spec: { theirs: true } } });
    return text.replace('replicas: 1', 'replicas: 3');
  };
  await edit(kube, [await kube.get(herd)], ofScale(change));
  expect((await kube.get(herd)).spec).toEqual({ size: 3, theirs: true });
});

test("an edit of a Scale undoes no autoscaler's change, and spares a namesake", async () => {
  const kube = await freshClient();
  const live = await kube.create(web);
  const after = (act) => ofScale(async (text) => (await act(), text.replace(/replicas: [19]/, 'replicas: 2')));
  const scaleUp = () => kube.patch(live, { subresource: 'scale', merge: { spec: { replicas: 9 } } });
  await expect(edit(kube, [live], after(scaleUp))).rejects.toThrow(/^deployment.apps\/web .* spec.replicas/);

  const makeAnew = () => kube.delete(live).then(() => kube.create(web));
  await expect(edit(kube, [live], after(makeAnew))).rejects.toThrow(/^deployment.apps\/web with uid/);
  await expect(edit(kube, [live], ofScale())).rejects.toThrow(/^deployment.apps\/web with uid/);
  expect((await kube.get(web)).spec.replicas).toBe(1);
});

test('a Scale by itself is refused before the editor opens, since it does not say whose it is', async () => {
  const kube = await freshClient();
  const scale = await kube.get(await kube.create(web), { subresource: 'scale' });
  await expect(edit(kube, [scale], ofScale())).rejects.toThrow('give the object that it belongs to');
});
