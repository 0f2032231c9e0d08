import { symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { build } from '../../src/entry/kustomize.js';
import { stringify } from '../../src/entry/yaml.js';
import { buildFrom } from '../support/build.js';
import { folderWith } from '../support/files.js';
import { ConfigMap, named, Widget } from '../support/objects.js';

const map = named(ConfigMap, 'c');

test('builds a kustomization given as data over files on disk, and says where each object came from', async () => {
  const cwd = folderWith({
    'base/kustomization.yaml': 'resources: [c.yaml]',
    'base/c.yaml': `# first\n${stringify(map)}`,
  });
  expect(await build({ resources: ['base'], namespace: 'pr-7' }, { cwd })).toEqual({
    objects: [named(ConfigMap, 'c', { metadata: { namespace: 'pr-7' } })],
    sources: [{ file: join('base', 'c.yaml'), line: 2, column: 1 }],
    warnings: [],
  });
});

test('a folder, data and files in memory give the same objects', async () => {
  const kustomization = {
    resources: ['all.yaml'],
    namespace: 'shop',
    secretGenerator: [{ name: 's', files: ['key'] }],
  };
  const files = {
    'kustomization.yaml': stringify(kustomization),
    'all.yaml': stringify(map),
    key: Uint8Array.of(0, 255),
  };
  const cwd = folderWith(files);
  const { objects } = await build(cwd);
  expect(objects).toMatchObject([{ metadata: { name: 'c', namespace: 'shop' } }, { data: { key: 'AP8=' } }]);
  expect((await build(kustomization, { cwd })).objects).toEqual(objects);
  expect((await build('.', { files })).objects).toEqual(objects);
});

test('leaves out local configuration, and gives annotations their source text', async () => {
  const text = `
    kind: List
    items:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: local, annotations: {config.kubernetes.io/local-config: "true"}}}
---
    {apiVersion: v1, kind: ConfigMap, metadata: {name: c, annotations: {version: 1.10}}}`;
  expect((await buildFrom(text)).objects).toEqual([
    named(ConfigMap, 'c', { metadata: { annotations: { version: '1.10' } } }),
  ]);
});

test.each([
  [{ namePrefx: 'a' }, 'app/kustomization.yaml:1:1: unknown field "namePrefx"; did you mean "namePrefix"?'],
  [
    { commonLabels: { a: 1 } },
    'app/kustomization.yaml:2:3: commonLabels.a must be a string, not a number; put it in quotes',
  ],
  [{ resources: ['absent.yaml'] }, 'app/kustomization.yaml:2:3: app/absent.yaml: no such file or directory'],
  [{ resources: ['all.yaml', 'all.yaml'] }, 'v1 ConfigMap c is in the build twice'],
  [
    { patches: [{ patch: stringify(named(Widget, 'c')) }] },
    'app/kustomization.yaml:3: the patch for t.example/v1 Widget c matches no object; the nearest are v1 ConfigMap c',
  ],
  [
    { replacements: [{ source: { name: 'c' }, targets: [{ select: {}, fieldPaths: ['a.b'] }] }] },
    'v1 ConfigMap c has no field a.b',
  ],
])('names the cause and the place: %j', async (kustomization, message) => {
  await expect(buildFrom([map], kustomization)).rejects.toThrow(message);
});

describe('a kustomization is untrusted', () => {
  test.each(['../outside.yaml', 'link.yaml'])('it cannot read %s', async (path) => {
    const cwd = folderWith({ 'outside.yaml': stringify(map), 'app/kustomization.yaml': `resources: [${path}]` });
    symlinkSync('../outside.yaml', join(cwd, 'app/link.yaml'));
    await expect(build('app', { cwd })).rejects.toThrow(`${path} lies outside app`);
  });

  test('it cannot include itself, or nest past the limit', async () => {
    const chain = (length, last) =>
      Object.fromEntries(
        Array.from({ length }, (_, index) => [
          `${index}/kustomization.yaml`,
          `resources: [${index === length - 1 ? last : `../${index + 1}`}]`,
        ]),
      );
    await expect(build('0', { files: chain(3, '../0') })).rejects.toThrow('../0 makes a cycle');
    expect((await build('0', { files: { ...chain(100, 'c.yaml'), '99/c.yaml': stringify(map) } })).objects).toEqual([
      map,
    ]);
    await expect(build('0', { files: chain(101, 'c.yaml') })).rejects.toThrow('limit of 100 layers');
  });
});
