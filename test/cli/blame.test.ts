import { expect, test } from 'vitest';

import { folderWith } from '../support/files.js';
import { keelson } from '../support/run.js';

const FILES = {
  'kustomization.yaml': 'resources: [all.yaml]\nnamespace: shop\npatches: [{path: patch.yaml}]\n',
  'all.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  mode: slow\n  zone: east\n---\n' +
    'apiVersion: v1\nkind: Service\nmetadata: {name: old}\n',
  'patch.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  mode: fast\n  zone: null\n---\n' +
    'apiVersion: v1\nkind: Service\nmetadata: {name: old}\n$patch: delete\n',
};
const blame = async (...args) => (await keelson(['blame', ...args], { cwd: folderWith(FILES) })).stdout;

test('each line of the build is beside the line that set it', async () => {
  expect(await blame()).toBe(`all.yaml:1            resources | apiVersion: v1
all.yaml:5            resources | data:
patch.yaml:5          patches   |   mode: fast
all.yaml:2            resources | kind: ConfigMap
all.yaml:3            resources | metadata:
all.yaml:4            resources |   name: settings
kustomization.yaml:2  namespace |   namespace: shop
`);
});

test('a field, a removed field and a deleted object each have a history', async () => {
  expect(await blame('-n', 'shop', 'cm/settings', 'data.mode')).toBe(
    'data.mode: "fast"\n  patch.yaml:5  patches\n  all.yaml:6    resources\n',
  );
  expect(await blame('cm/settings', 'data.zone')).toMatch(
    /^data.zone was removed\n {2}patch.yaml:6 {2}patches +\(removed it\)\n/,
  );
  expect(await blame('svc/old')).toMatch(/^service\/old was removed\n {2}patch.yaml:11 /);
});

test('-o json gives the entries as data', async () => {
  expect(JSON.parse(await blame('configmaps/settings', 'metadata.namespace', '-o', 'json'))).toEqual([
    {
      object: { apiVersion: 'v1', kind: 'ConfigMap', name: 'settings', namespace: 'shop' },
      path: 'metadata.namespace',
      value: 'shop',
      history: [{ file: 'kustomization.yaml', line: 2, column: 1, step: 'namespace' }],
    },
  ]);
});

test('an unknown object is one line, with the nearest', async () => {
  expect(await keelson(['blame', 'cm/setings'], { cwd: folderWith(FILES) })).toMatchObject({
    code: 1,
    stderr: 'error: the build has no cm/setings; the nearest is configmap/settings\n',
  });
});

test('JSON holds no control code that a terminal would obey', async () => {
  const cwd = folderWith({ 'kustomization.yaml': 'configMapGenerator: [{name: c, files: [a]}]', a: '\x9b2J\x7f' });
  const { stdout } = await keelson(['blame', 'cm/c', 'data', '-o', 'json'], { cwd });
  expect(stdout).not.toMatch(/[\x7f-\x9f]/);
  expect(JSON.parse(stdout)[0].value).toBe('\x9b2J\x7f');
});
