import { join } from 'node:path';

import { expect, test } from 'vitest';

import { apply } from '../../src/entry/apply.js';
import { restartRollout, scale } from '../../src/entry/operations.js';
import { failureOf, freshClient, restricted } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, deployment, named, Pod, Widget } from '../support/objects.js';
import { keelson } from '../support/run.js';

const widget = named(Widget, 'w', { spec: { size: 1 } });
const pod = named(Pod, 'p', { spec: { containers: [{ name: 'app', image: 'app:1' }] } });
const status = { replicas: 7 };
const labels = { metadata: { labels: { a: 'b' } } };

/** Gives an object as it was read, and the namesake that has taken its place. */
async function replaced(kube, object) {
  const old = await kube.create(object);
  await kube.delete(old);
  return [old, await kube.create(object)];
}

test.each([
  [widget, { merge: labels }],
  [widget, { json: [{ op: 'add', path: '/spec/size', value: 2 }] }],
  [widget, { subresource: 'status', merge: { status } }],
  [widget, { subresource: 'status', json: [{ op: 'add', path: '/status', value: status }] }],
  [deployment('web'), { strategic: labels }],
  [deployment('web'), { subresource: 'status', strategic: { status } }],
  [deployment('web'), { subresource: 'scale', merge: { spec: { replicas: 3 } } }],
  [deployment('web'), { subresource: 'scale', json: [{ op: 'add', path: '/spec/replicas', value: 3 }] }],
  [pod, { subresource: 'status', merge: { status: { phase: 'Running' } } }],
  [pod, { subresource: 'ephemeralcontainers', merge: { spec: { ephemeralContainers: [{ name: 'e', image: 'e' }] } } }],
])(
  'a patch spares the namesake of a $kind, and lands on an object that has only changed: %#',
  async (object, patch) => {
    const kube = await freshClient();
    const [old, namesake] = await replaced(kube, object);
    expect(await failureOf(kube.patch(old, patch))).toMatchObject({ reason: 'Conflict' });
    expect(await kube.get(object)).toEqual(namesake);

    const changed = await kube.patch(object, { merge: { metadata: { annotations: { by: 'another' } } } });
    const patched = await kube.patch(namesake, patch);
    expect(patched.metadata.resourceVersion).not.toBe(changed.metadata.resourceVersion);
  },
);

test('a restart, a scale and a server-side apply of the status spare a namesake', async () => {
  const kube = await freshClient();
  const [[oldWeb, web], [old, namesake]] = [await replaced(kube, deployment('web')), await replaced(kube, widget)];
  const applyStatus = ({ metadata: { uid } }, fieldManager, replicas) =>
    kube.serverSideApply(named(Widget, 'w', { metadata: { uid }, status: { replicas } }), {
      subresource: 'status',
      fieldManager,
    });
  expect((await failureOf(restartRollout(kube, oldWeb))).reason).toBe('Conflict');
  expect((await failureOf(scale(kube, oldWeb, { replicas: 2 }))).reason).toBe('Conflict');
  expect((await failureOf(applyStatus(old, 'a', 1))).message).toContain('another object has its name');
  expect([await kube.get(web), await kube.get(widget)]).toEqual([web, namesake]);

  expect((await applyStatus(namesake, 'a', 1)).status).toEqual({ replicas: 1 });
  expect((await failureOf(applyStatus(namesake, 'b', 2))).message).toContain('conflict with "a"');
});

test('patches of one status from an old copy all land, for a user who may only patch it', async () => {
  const kube = await freshClient();
  const [old, live] = await replaced(kube, widget);
  const rule = { apiGroups: ['t.example'], resources: ['widgets/status'], verbs: ['patch'] };
  const { user } = await restricted(kube, [rule]);
  const report = (object, key) => user.patch(object, { subresource: 'status', merge: { status: { [key]: true } } });
  await Promise.all('abcdefgh'.split('').map((key) => report(live, key)));
  expect((await failureOf(report(old, 'old'))).reason).toBe('Conflict');
  expect(Object.keys((await kube.get(live)).status).join('')).toBe('abcdefgh');
});

test("a patch's own conditions still hold", async () => {
  const kube = await freshClient();
  const live = await kube.create(widget);
  await kube.patch(live, { merge: labels });
  const merge = { metadata: { resourceVersion: live.metadata.resourceVersion }, status };
  expect((await failureOf(kube.patch(live, { subresource: 'status', merge }))).reason).toBe('Conflict');
  const json = [{ op: 'test', path: '/spec/size', value: 2 }];
  expect((await failureOf(kube.patch(live, { json }))).reason).toBe('Invalid');
});

test('the command patches the object that a file names, whichever uid the file has', async () => {
  const kube = await freshClient();
  const [old] = await replaced(kube, widget);
  const file = join(folderWith({ 'w.json': JSON.stringify(old) }), 'w.json');
  await keelson(['patch', '-f', file, '--type=merge', '--subresource=status', '-p', JSON.stringify({ status })]);
  expect((await kube.get(widget)).status).toEqual(status);
});

test('a delete that names a resourceVersion spares an object that has changed', async () => {
  const kube = await freshClient();
  const live = await kube.create(widget);
  const changed = await kube.patch(live, { merge: labels });
  const deleteAt = ({ metadata: { resourceVersion } }) => kube.delete(Widget, { name: 'w', resourceVersion });
  expect((await failureOf(deleteAt(live))).reason).toBe('Conflict');
  await deleteAt(changed);
  expect(await kube.find(widget)).toBeUndefined();
});

test('an update that removes serviceAccountName removes its alias', async () => {
  const kube = await freshClient();
  const web = deployment('web');
  web.spec.template.spec.serviceAccountName = 'admin';
  const { spec } = await kube.update(await kube.create(web), {
    change: (draft) => {
      delete draft.spec.template.spec.serviceAccountName;
    },
  });
  expect([spec.template.spec.serviceAccountName, spec.template.spec.serviceAccount]).toEqual([undefined, undefined]);
});

async function warningsOf(write) {
  const warnings = [];
  const kube = await freshClient({ onWarning: (message) => warnings.push(message) });
  await kube.create(widget);
  await write(kube, await kube.patch(widget, { subresource: 'status', merge: { status: { replicas: 1 } } }));
  return warnings;
}

test.each([
  ['a merge patch', (kube, live) => kube.patch(live, { merge: { status } })],
  ['a removal', (kube, live) => kube.patch(live, { merge: { status: null } })],
  ['a zero', (kube, live) => kube.patch(live, { merge: { status: { replicas: 0 } } })],
  ['a JSON patch', (kube, live) => kube.patch(live, { json: [{ op: 'remove', path: '/status/replicas' }] })],
  ['a strategic patch', async (kube) => kube.patch(await kube.create(deployment('w')), { strategic: { status } })],
  ['a create', (kube) => kube.create(named(Widget, 'other', { status }))],
  ['a replace', (kube, live) => kube.replace({ ...live, status })],
  ['a server-side apply', (kube) => kube.serverSideApply({ ...widget, status }, { fieldManager: 'm' })],
])('a status that the server ignores in %s gives a warning', async (_, write) => {
  expect(await warningsOf(write)).toEqual([expect.stringMatching(/^\S+\/\w+: the server ignored the status/)]);
});

test('a status that is in place, empty, applied or waived gives no warning', async () => {
  const warnings = await warningsOf(async (kube, live) => {
    await kube.replace({ ...live, spec: { size: 2 } });
    await kube.patch(live, { json: [{ op: 'test', path: '/status/replicas', value: 1 }] });
    await kube.patch(live, { merge: { status }, statusWarning: false });
    await kube.create({ ...deployment('web'), status: { replicas: 0, conditions: [] } });
    await kube.create(named(ConfigMap, 'c', { data: { status: 'x' } }));
    for (const serverSide of [false, false, true])
      await apply(kube, [named(Widget, 'applied', { status })], { serverSide });
  });
  expect(warnings).toEqual([]);
});
