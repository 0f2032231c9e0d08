import { describe, expect, test } from 'vitest';

import { checkFiles } from '../../../src/entry/operations.js';
import { stringifyAll } from '../../../src/entry/yaml.js';
import { excludedBy } from '../../../src/manifests/glob.js';
import { folderWith } from '../../support/files.js';
import { repositoryWith } from '../../support/git.js';
import { claim, ConfigMap, definition, named } from '../../support/objects.js';

const good = stringifyAll([named(ConfigMap, 'a')]);
const bad = stringifyAll([named(ConfigMap, 'A')]);
const slashed = (text) => text?.replaceAll('\\', '/');
const placesIn = ({ findings }) => findings.map(({ rule, source }) => `${rule} ${slashed(source?.file)}`);
const checkAll = (cwd, target = {}, options = {}) =>
  checkFiles({ kustomizationsIn: '.', ...target }, { cwd, ...options });

describe('the files that no kustomization reads', () => {
  const mixed = {
    'app/kustomization.yaml':
      'resources: [a.yaml]\npatches: [{path: p.yaml}]\ntransformers: [t.yaml]\n# - left-out.yaml',
    'app/a.yaml': good,
    'app/p.yaml': `${good}data: {a: b}`,
    'app/t.yaml': '{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: q.yaml}',
    'app/q.yaml': `${good}data: {c: d}`,
    'app/unused_patch.yaml': bad,
    'app/left-out.yaml': good,
    'part/kustomization.yaml': 'kind: Component\nresources: [a.yaml]',
    'part/a.yaml': bad,
    'plain/bad.yaml': bad,
    'plain/broken.yaml': `${good}data: [`,
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart',
    'chart/templates/a.yaml': bad,
    'package.json': '{"name": "shop"}',
    'kind.yaml': 'apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster',
    '.github/a.yaml': bad,
    'node_modules/a/a.yaml': bad,
    '.gitignore': 'vendor/',
    'vendor/a.yaml': bad,
    'vendor/x/kustomization.yaml': 'resources: [nope.yaml]',
  };

  test('are counted and named in one finding', async () => {
    const { findings } = await checkAll(repositoryWith(mixed).top);
    expect(findings.map(({ severity, message }) => [severity, slashed(message)])).toEqual([
      [
        'unchecked',
        expect.stringMatching(
          /^3 files .*: app\/left-out.yaml, plain\/bad.yaml, plain\/broken.yaml; .*--plain-manifests/,
        ),
      ],
    ]);
  });

  test('are checked on request, and nothing else is', async () => {
    const report = await checkAll(repositoryWith(mixed).top, { plainManifests: true });
    expect(placesIn(report)).toEqual(['input plain/broken.yaml', 'invalid plain/bad.yaml']);
    expect(report.plainManifests).toHaveLength(3);
  });

  test('are compared with their older selves', async () => {
    const older = { 'k8s/a.yaml': stringifyAll([claim('data', {}, '2Gi')]) };
    const { top, write } = repositoryWith(older);
    write({ 'k8s/a.yaml': stringifyAll([claim('data', {}, '1Gi')]), 'k8s/new.yaml': good });
    for (const against of ['HEAD', folderWith(older)])
      expect(placesIn(await checkAll(top, { plainManifests: true }, { against }))).toEqual(['immutable k8s/a.yaml']);
  });

  test('include a kustomization whose name is misspelt', async () => {
    const files = {
      'base/kustomization.yaml': 'resources: [a.yaml]',
      'base/a.yaml': good,
      'prod/kustomisation.yaml': 'resources: [../base]',
    };
    expect(placesIn(await checkAll(folderWith(files)))).toEqual(['not-included prod/kustomisation.yaml']);
  });
});

describe('exclude', () => {
  test.each([
    ['e2e', 'test/e2e/a.yaml', true],
    ['e2e/', 'test/e2e', true],
    ['e2e', 'test/e2e-2', false],
    ['*.json', 'a/package.json', true],
    ['test/e2e', 'test/e2e/a', true],
    ['test/e2e', 'app/test/e2e', false],
    ['./test', 'app/test', false],
    ['apps/*/test', 'apps/a/b/test', false],
    ['apps/**/test', 'apps/a/b/test/c', true],
    ['apps/**/test', 'apps/test', true],
  ])('%s on %s is %s', (pattern, path, isExcluded) => {
    expect(excludedBy([pattern], process.cwd())(path)).toBe(isExcluded);
  });

  test.each([
    { kustomizationsIn: '.', plainManifests: true },
    { paths: '.', recursive: true },
  ])('leaves files out of %j, and out of its older version', async (target) => {
    const files = {
      'a.yaml': good,
      'e2e/kustomization.yaml': 'resources: [claim.yaml]',
      'e2e/claim.yaml': stringifyAll([claim('Data', {})]),
    };
    const { top: cwd } = repositoryWith(files);
    for (const against of ['HEAD', folderWith({ 'a.yaml': good, 'e2e/a.yaml': '[' })])
      expect(placesIn(await checkFiles(target, { cwd, against, exclude: ['./e2e'] }))).toEqual([]);
  });
});

test('a kustomization whose error is ignored is named in a warning, and not counted', async () => {
  const cwd = folderWith({
    'a/kustomization.yaml': 'configMapGenerator: [{name: a}]',
    'b/kustomization.yaml': 'resources: [x]',
  });
  const warnings: string[] = [];
  const options = { ignore: ['input'], onWarning: (message) => warnings.push(slashed(message)) };
  expect((await checkAll(cwd, {}, options)).kustomizations).toEqual(['a']);
  expect(warnings).toEqual([expect.stringMatching(/was not checked.*b\/kustomization.yaml:1$/)]);
  await expect(checkAll(cwd, { kustomizationsIn: 'b' }, options)).rejects.toThrow('no objects');
});

test('among schemas, a file that is no CRD is passed over, and a JSON schema is explained', async () => {
  const cwd = folderWith({
    'w.yaml': '{apiVersion: a.example/v1, kind: Widget, metadata: {name: w}}',
    'chart/values.yaml': 'replicas: 1',
    'chart/a/kustomization.yaml': 'patches: [{target: {kind: CustomResourceDefinition}, path: p.yaml}]',
    'chart/crds/w.yaml': stringifyAll([definition('Widget', 'a.example')]),
    'json/widget_v1.json': '{"type": "object", "properties": {}}',
  });
  const warnings: string[] = [];
  const options = { cwd, schemas: ['chart', 'json'], onWarning: (message) => warnings.push(message) };
  expect((await checkFiles({ paths: 'w.yaml' }, options)).findings).toEqual([]);
  expect(warnings).toEqual([expect.stringContaining('widget_v1.json is a JSON schema, so give the CRD')]);
});
