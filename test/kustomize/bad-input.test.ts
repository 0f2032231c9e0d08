import { symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { build, buildYaml } from '../../src/entry/kustomize.js';
import { folderWith } from '../support/files.js';
import { configMap, over } from './recorded/inputs.js';

const layers = (base) => ({
  'prod/kustomization.yaml': 'namespace: prod\nresources:\n- ../staging',
  'staging/kustomization.yaml': 'resources:\n- ../base',
  'base/kustomization.yaml': `resources: [c.yaml]\n${base}`,
  'base/c.yaml': configMap(),
  'base/broken.yaml': configMap('data:\n\ta: b'),
});

test.each([
  ['images:\n- name: a\n  newTg: b', 'base/kustomization.yaml', 4, 'did you mean "newTag"?'],
  ['bases: [broken.yaml]', 'base/broken.yaml', 6, 'tab'],
  [
    'patches:\n- patch: |\n    {apiVersion: v1, kind: ConfigMap, metadata: {name: xx}}',
    'base/kustomization.yaml',
    4,
    'the nearest are v1 ConfigMap x',
  ],
  [
    'patches:\n- target: {name: x}\n  patch: |\n    - {op: add, path: /a, value: b}\n    - {op: remove, path: /b}',
    'base/kustomization.yaml',
    6,
    'cannot remove /b in v1 ConfigMap x',
  ],
  [
    'transformers:\n- "{apiVersion: builtin, kind: PrefixTransfomer, metadata: {name: p}}"',
    'base/kustomization.yaml',
    3,
    'did you mean "PrefixTransformer"?',
  ],
  ['patches: [p.yaml]', 'base/kustomization.yaml', 2, 'write "- path: FILE"'],
  ['components: [../prod]', 'base/kustomization.yaml', 2, 'makes a cycle'],
])('an error names its place, the fix and the chain that led there: %j', async (base, file, line, problem) => {
  const error = await build('prod', { files: layers(base) }).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'ManifestError', file, line, message: expect.stringContaining(problem) });
  expect(error.message).toMatch(/; included by staging\/kustomization\.yaml:2, by prod\/kustomization\.yaml:3$/);
});

test.each(
  [
    (path) => ({ resources: [path] }),
    (path) => ({ patches: [{ path }] }),
    (path) => ({ patchesStrategicMerge: [path] }),
    (path) => ({ patchesJson6902: [{ path, target: { name: 'x' } }] }),
    (path) => ({ configMapGenerator: [{ name: 'g', files: [`key=${path}`] }] }),
    (path) => ({ secretGenerator: [{ name: 'g', envs: [path] }] }),
    (path) => ({ replacements: [{ path }] }),
    (path) => ({ openapi: { path } }),
    ...['configurations', 'crds', 'generators', 'transformers', 'validators'].map((field) => (path) => ({
      [field]: [path],
    })),
  ].map((naming) => [Object.keys(naming(''))[0], naming]),
)('%s cannot read outside the root', async (_, naming) => {
  const top = folderWith({ 'app/inside': '', 'app-secrets/x.yaml': configMap() });
  symlinkSync('../app-secrets/x.yaml', join(top, 'app/file.yaml'));
  symlinkSync('../app-secrets', join(top, 'app/folder'));
  for (const path of ['../app-secrets/x.yaml', join(top, 'app-secrets/x.yaml'), 'file.yaml', 'folder/x.yaml'])
    await expect(build(naming(path), { cwd: join(top, 'app') })).rejects.toThrow(`${path} lies outside`);
});

test('a kustomization file cannot be a link out of its folder, and a link cannot hide a cycle', async () => {
  const cwd = folderWith({ 'linked/other': '', 'app/kustomization.yaml': 'resources: [again]' });
  symlinkSync('../app/kustomization.yaml', join(cwd, 'linked/kustomization.yaml'));
  symlinkSync('.', join(cwd, 'app/again'));
  await expect(build('linked', { cwd })).rejects.toThrow('links to a file outside its folder');
  await expect(build('app', { cwd })).rejects.toThrow('makes a cycle');
});

const BOMB = Array.from({ length: 12 }, (_, level) => {
  const items = Array.from({ length: 10 }, () => (level === 0 ? 'x' : `*a${level - 1}`));
  return `a${level}: &a${level} [${items.join(', ')}]`;
}).join('\n');

test.each([
  ['a resource', over(configMap(BOMB))],
  ['a patch', over(configMap(), { patches: [{ patch: configMap(BOMB) }] })],
  ['a kustomization', { 'kustomization.yaml': BOMB }],
])('an alias bomb in %s is refused', async (_, files) => {
  for (const each of [build, buildYaml]) await expect(each('.', { files })).rejects.toThrow('1,000,000');
});

const secretFrom = (sources, others) => over('', { secretGenerator: [{ name: 's', ...sources }] }, others);

test.each([
  [secretFrom({ envs: ['e'] }, { e: 'A=1\nhunter2\nhunter2\n' }), 'e:3:1: this key is given twice, first at e:2'],
  [secretFrom({ literals: ['hunter2==', 'hunter2=='] }), 'this key is given twice, first at kustomization.yaml:5'],
  [secretFrom({ files: ['p=hunter2'] }), 'belongs under "literals"'],
  [secretFrom({ files: ['p=https://hunter2.example/a'] }), 'belongs under "literals"'],
  [secretFrom({ envs: ['p=hunter2'] }), 'belongs under "literals"'],
  [over(configMap('data: {p: a,hunter2,hunter2}')), 'all.yaml:5:21: this key appears twice'],
])('a message holds nothing that may be a secret value: %#', async (files, message) => {
  const error = await build('.', { files }).catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain('hunter2');
});

test('an object that is in the build twice is traced along both routes', async () => {
  const files = { ...layers(''), 'kustomization.yaml': 'resources:\n- base\n- staging' };
  await expect(build('.', { files })).rejects.toThrow(
    'from base/c.yaml:1 (through base/kustomization.yaml:1, kustomization.yaml:2) and ' +
      'base/c.yaml:1 (through base/kustomization.yaml:1, staging/kustomization.yaml:2, kustomization.yaml:3)',
  );
});

test('a patch that lacks a namespace is told of its namesake, and not of names that are spelled more alike', async () => {
  const objects = [
    configMap('', 'namespace: production'),
    ...['a', 'b', 'c'].map((name) => configMap().replace('x', name)),
  ];
  await expect(
    build('.', { files: over(objects.join('---\n'), { patches: [{ patch: configMap() }] }) }),
  ).rejects.toThrow("the nearest are v1 ConfigMap production/x; set the patch's metadata.namespace to production");
});

test.each([
  [[], 'needs the path of a folder'],
  [[['base']], 'needs the path of a folder'],
  [[new URL('file:///app')], 'needs the path of a folder'],
  [['.', null], 'needs an object of options'],
  [['.', { cwd: 1 }], 'cwd must be a string'],
  [['.', { files: new Map() }], 'files must be an object'],
  [['.', { files: { a: {} } }], 'files["a"] must be a string or bytes'],
  [['.', { order: 'none' }], 'order must be "legacy" or "fifo"'],
  [['.', { exec: 'yes' }], 'exec must be true or false'],
  [['.', { helm: 'helm' }], 'helm must be true, false or an object'],
  [['.', { helm: { apiVersions: 'v1' } }], 'a list of strings for apiVersions'],
  [['.', { signal: new AbortController() }], 'signal must be an AbortSignal'],
  [[{ transformers: 'a.yaml' }], 'transformers must be a list'],
])('bad arguments are refused: %j', async (args, message) => {
  for (const each of [build, buildYaml]) await expect(each(...args)).rejects.toThrow(message);
});
