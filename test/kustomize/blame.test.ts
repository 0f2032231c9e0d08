import { describe, expect, test } from 'vitest';

import { locateField } from '../../src/core/source.js';
import { parseManifests } from '../../src/entry/apply.js';
import { blame, blameLines, build, buildYaml } from '../../src/entry/kustomize.js';

const WEB = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {tier: front}
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: app
        image: web:1
        args: [serve, $(HOST)]
        env:
        - {name: A, value: a}
        - {name: B, value: b}
        envFrom:
        - configMapRef: {name: settings}
`;
const APP = 'spec.template.spec.containers[0]';
const patchOf = (spec) => `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n${spec}\n`;
const inApp = (fields) => patchOf(`  template:\n    spec:\n      containers:\n      - name: app\n        ${fields}`);

/** Builds `k`, a kustomization whose first line lists web.yaml, so that the given text starts at line 2. */
const built = (text, files = {}, make = build) =>
  make('.', {
    history: true,
    files: { 'kustomization.yaml': `resources: [web.yaml]\n${text}\n`, 'web.yaml': WEB, ...files },
  });
const short = ({ step, file, line }) =>
  `${step}@${file.replace('kustomization.yaml', 'k').replace('.yaml', '')}:${line}`;
const historyOf = async (result, path, object = 'deploy/web') =>
  blame(await result, object, path)[0]
    .history.map(short)
    .join(' ');

describe('a value is placed at the line to edit', () => {
  test.each([
    ['replicas:\n- name: web\n  count: 1', 'spec.replicas', 'replicas@k:4 resources@web:7'],
    ['images:\n- name: web\n  newName: shop\n  newTag: "2"', `${APP}.image`, 'images@k:5 images@k:4 resources@web:12'],
    ['labels:\n- pairs:\n    tier: back', 'metadata.labels[tier]', 'labels@k:4 resources@web:5'],
    ['commonAnnotations:\n  a.example/b: c', 'metadata.annotations.a.example/b', 'commonAnnotations@k:3'],
    ['namePrefix: a-\nnameSuffix: -z', 'metadata.name', 'nameSuffix@k:3 namePrefix@k:2 resources@web:4'],
    ['namespace: shop', 'metadata.namespace', 'namespace@k:2'],
    ['buildMetadata:\n- managedByLabel', 'metadata.labels[app.kubernetes.io/managed-by]', 'buildMetadata@k:3'],
    [
      'patches:\n- target: {kind: Deployment}\n  patch: >-\n\n    [{"op": "test", "path": "/kind", "value": "Deployment"},\n    {"op": "replace", "path": "/spec/replicas", "value": 2}]',
      'spec.replicas',
      'patches@k:7 resources@web:7',
    ],
    [
      'patchesJson6902:\n- target: {kind: Deployment, name: web}\n  patch: |\n    - {op: copy, from: /spec/replicas, path: /spec/minReadySeconds}',
      'spec.minReadySeconds',
      'patchesJson6902@k:5 resources@web:7',
    ],
    [
      'replacements:\n- sourceValue: z\n  targets: [{select: {name: web}, fieldPaths: [metadata.labels.tier]}]',
      'metadata.labels.tier',
      'replacements@k:3 resources@web:5',
    ],
    [
      'vars:\n- name: HOST\n  objref: {apiVersion: apps/v1, kind: Deployment, name: web}',
      `${APP}.args[1]`,
      'vars@k:3 resources@web:4 resources@web:13',
    ],
    [
      'namePrefix: a-\nconfigMapGenerator:\n- literals: [a=b]\n  name: settings',
      `${APP}.envFrom[0].configMapRef.name`,
      'configMapGenerator@k:4 namePrefix@k:2 configMapGenerator@k:5 resources@web:18',
    ],
  ])('%s', async (text, path, history) => expect(await historyOf(built(text), path)).toBe(history));

  test("a patch's equal value is a write, and the keys that select are none", async () => {
    const result = built('patches: [{path: p.yaml}]', { 'p.yaml': inApp('image: web:1\n        args: [run]') });
    expect(await historyOf(result, `${APP}.image`)).toBe('patches@p:9 resources@web:12');
    expect(await historyOf(result, `${APP}.args[0]`)).toBe('patches@p:10 resources@web:13');
    for (const [path, line] of Object.entries({ apiVersion: 1, kind: 2, 'metadata.name': 4, [`${APP}.name`]: 11 }))
      expect(await historyOf(result, path)).toBe(`resources@web:${line}`);
  });

  test('in a component, and in the configuration of a transformer', async () => {
    const result = built('components: [c]\ntransformers: [t]', {
      'c/kustomization.yaml': 'kind: Component\nnamePrefix: c-\n',
      't/kustomization.yaml': 'resources: [suffix.yaml]\n',
      't/suffix.yaml':
        'apiVersion: builtin\nkind: SuffixTransformer\nmetadata: {name: s}\nsuffix: -t\nfieldSpecs: [{path: metadata/name}]\n',
    });
    expect(await historyOf(result, 'metadata.name')).toBe('transformers@t/suffix:4 namePrefix@c/k:2 resources@web:4');
  });

  test("in a generator's files, through a merge", async () => {
    const result = build('.', {
      history: true,
      files: {
        'kustomization.yaml': 'resources: [b]\nconfigMapGenerator:\n- {name: s, behavior: merge, envs: [e]}\n',
        e: '# note\nA=2\n',
        'b/kustomization.yaml': 'configMapGenerator:\n- name: s\n  literals: [A=1]\n  files: [f]\n',
        'b/f': 'text',
      },
    });
    expect(await historyOf(result, 'data.A', 'cm/s')).toBe('configMapGenerator@e:2 configMapGenerator@b/k:3');
    expect(await historyOf(result, 'data.f', 'cm/s')).toBe('configMapGenerator@b/k:4 configMapGenerator@b/f:1');
  });

  test('with its column, also within an inline patch', async () => {
    const text = `patches:\n- patch: |\n${patchOf('  replicas: 2').replace(/^(?=.)/gm, '    ')}`;
    const [{ history }] = blame(await built(text), 'deploy/web', 'spec.replicas');
    expect(history[0]).toEqual({ file: 'kustomization.yaml', line: 8, column: 7, step: 'patches' });
  });

  test('a function has written only what it changed', async () => {
    const scale = (objects) => objects.map((object) => ({ ...object, spec: { ...object.spec, replicas: 4 } }));
    const result = await build(
      { resources: ['web.yaml'], transformers: [scale] },
      { files: { 'web.yaml': WEB }, history: true },
    );
    const steps = (path) => blame(result, result.objects[0], path)[0].history.map(({ step }) => step);
    expect([steps('spec.replicas'), steps(`${APP}.image`)]).toEqual([['transformers', 'resources'], ['resources']]);
  });
});

describe('an absent field names the step that removed it', () => {
  const json = (operation) => `- ${operation}\n`;
  test.each([
    [patchOf('  replicas: null'), 'spec.replicas', 'patches@p:5 resources@web:7'],
    [
      inApp('env:\n        - name: B\n          $patch: delete'),
      `${APP}.env[name=B].value`,
      'patches@p:11 resources@web:16',
    ],
    [inApp('args: [run]'), `${APP}.args[1]`, 'patches@p:9 resources@web:13'],
    [patchOf('  $patch: replace\n  paused: true'), `${APP}.image`, 'patches@p:4 resources@web:12'],
    [json('{op: remove, path: /spec/template}'), `${APP}.image`, 'patches@p:1 resources@web:12'],
    [
      json('{op: replace, path: /metadata/labels, value: {a: b}}'),
      'metadata.labels.tier',
      'patches@p:1 resources@web:5',
    ],
    [`${patchOf('  replicas: 2')}$patch: delete\n`, 'spec.replicas', 'patches@p:6 resources@web:1'],
  ])('%s', async (patch, path, history) => {
    const result = built('patches: [{path: p.yaml, target: {name: web}}]', { 'p.yaml': patch });
    const [entry] = blame(await result, 'deploy/web', path);
    expect([entry.removed, 'value' in entry, await historyOf(result, path)]).toEqual([true, false, history]);
  });
});

test('an unknown object or path gets the nearest that exists', async () => {
  const result = await built('');
  expect(() => blame(result, 'deploy/wbe')).toThrow('the build has no deploy/wbe; the nearest is deployment.apps/web');
  expect(() => blame(result, 'deploy/web', 'spec.templat.spec.containers[0].image')).toThrow(
    `deployment.apps/web never had spec.templat.spec.containers[0].image; the nearest field is ${APP}.image`,
  );
  expect(() => blame({ ...result }, 'deploy/web')).toThrow('{ history: true }');
});

test("a Secret's values are masked, and so are their copies", async () => {
  const result = await built(
    'secretGenerator: [{name: login, literals: [word=made-up]}]\nreplacements:\n' +
      '- {source: {kind: Secret, fieldPath: data.word}, targets: [{select: {name: web}, fieldPaths: [metadata.labels.tier]}]}',
  );
  expect(JSON.stringify(result.objects[0])).toContain(btoa('made-up'));
  expect(JSON.stringify([blame(result), blameLines(result)])).not.toContain(btoa('made-up'));
  expect(blame(result, 'secret/login', 'type')[0].value).toBe('Opaque');
});

test("each line of the build's text has the write that set it", async () => {
  const result = await built('commonAnnotations:\n  note: |\n    one\n    two', {}, buildYaml);
  const [{ lines }] = blameLines(result);
  expect(lines.map(({ text }) => `${text}\n`).join('')).toBe(result.text);
  expect(lines.slice(2, 9).map((line) => `${short(line)} ${line.text}`)).toEqual([
    'resources@web:3 metadata:',
    'commonAnnotations@k:3   annotations:',
    'commonAnnotations@k:3     note: |',
    'commonAnnotations@k:4       one',
    'commonAnnotations@k:5       two',
    'resources@web:5   labels:',
    'resources@web:5     tier: front',
  ]);
});

test('the source of an object locates its fields, in a file and in a plain build', async () => {
  const files = {
    'kustomization.yaml': 'resources: [web.yaml]\npatches: [{path: p.yaml}]',
    'web.yaml': WEB,
    'p.yaml': inApp('image: null'),
  };
  const path = ['spec', 'template', 'spec', 'containers', 0, 'image'];
  const inFile = parseManifests(`kind: A\napiVersion: v1\nmetadata: {name: a}\n---\n${WEB}`, { file: 'all.yaml' });
  expect(locateField(inFile.sources[1], path)).toEqual({ file: 'all.yaml', line: 16, column: 9 });
  expect(locateField((await build('.', { files })).sources[0], path)).toEqual({ file: 'p.yaml', line: 9, column: 9 });
});

test.each([5, null, {}])('%j names no object', async (target) => {
  const result = await built('');
  expect(() => blame(result, target)).toThrow('blame needs an object');
});

const patched = (operation, kind = 'Deployment') =>
  `patches:\n- target: {kind: ${kind}}\n  patch: |\n    - ${operation}`;

test('an empty mapping has the line that wrote it', async () => {
  const result = built(patched('{op: add, path: /spec/strategy, value: {}}'));
  expect(await historyOf(result, 'spec.strategy')).toBe('patches@k:5');
  expect(await historyOf(result, '/spec/strategy')).toBe('patches@k:5');
});

test('a field that was moved away lists the move once', async () => {
  const result = built(patched('{op: move, from: /spec/replicas, path: /spec/minReadySeconds}'));
  expect(await historyOf(result, 'spec.replicas')).toBe('patches@k:5 resources@web:7');
});

test.each([
  ['spec[', 'lacks a closing bracket'],
  ['metadata.labels.tier.example/rol', 'the nearest field is metadata.labels[tier.example/role]'],
  [`${APP}.env[2]`, `has no ${APP}.env[2]; the nearest field is ${APP}.env[1]`],
])('the path %s gets a true answer', async (path, answer) => {
  const result = await built('labels: [{pairs: {tier.example/role: a}}]');
  expect(() => blame(result, 'deploy/web', path)).toThrow(answer);
});

test("a Secret's value stays masked when a patch copies it to an annotation", async () => {
  const copy = patched('{op: copy, from: /data/word, path: /metadata/annotations/a}', 'Secret');
  const result = await built(
    `${copy}\nsecretGenerator: [{name: s, literals: [word=made-up], options: {annotations: {b: c}}}]`,
  );
  expect(blame(result, 'secret/s', 'metadata.annotations').map(({ value }) => value)).toEqual(['***', 'c']);
});

test("each line of a block has its own line in the author's file", async () => {
  const block = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  a: |\n    one\n\n    two\n';
  const [{ lines }] = blameLines(await built('', { 'web.yaml': block }));
  expect(lines.slice(2, 6).map(({ line }) => line)).toEqual([5, 6, 7, 8]);
});
