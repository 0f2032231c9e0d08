import { describe, expect, test } from 'vitest';

import { locateField } from '../../src/core/source.js';
import { apply, createManifests, diff, parseManifests } from '../../src/entry/apply.js';
import { build } from '../../src/entry/kustomize.js';
import { failureOf, freshClient } from '../support/cluster.js';

const web = ({ label = 'b: c', podLabel = 'b: c', container = 'tty: true' } = {}) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    ${label}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels:
        app: web
        ${podLabel}
    spec:
      containers:
      - {name: side, image: side}
      - name: app
        image: web
        ${container}
`;
const read = (text) => parseManifests(text, { file: 'web.yaml' });
const ROUTES = {
  create: createManifests,
  'a server-side apply': (kube, input) => apply(kube, input, { serverSide: true }),
  'an update': (kube, input) => apply(kube, read(web())).then(() => apply(kube, input)),
  diff: (kube, input) => apply(kube, read(web())).then(() => diff(kube, input)),
};

describe.each(Object.keys(ROUTES))('in %s, a refusal names the line of', (route) => {
  test.each([
    ['an unknown field', { container: 'imagee: web' }, 19],
    ['a string for a number', { container: 'ports:\n        - name: p\n          containerPort: "80"' }, 21],
    ['a number for a string', { label: 'version: 1' }, 6],
    ['a bad quantity', { container: 'resources:\n          limits:\n            cpu: 1x' }, 21],
    ['a mapping for a list', { container: 'env:\n          name: a' }, 19],
    ['a bad label', { label: 'ok: a\n    a.example/b: two words' }, 7],
    ["a Pod template's bad label", { podLabel: 'two words: b' }, 13],
    ['the item that lacks a field', { container: 'tty: true\n      - name: third' }, 20],
  ])('%s', async (_, mistake, line) => {
    const error = await failureOf(ROUTES[route](await freshClient(), read(web(mistake))));
    expect(error.message).toMatch(new RegExp(`^web.yaml:${line}: deployment.apps/web: `));
  });
});

test("a server's message that echoes very long text is still read", async () => {
  const input = read(web({ label: `a: "${' .['.repeat(200_000)}"` }));
  const { failures } = await failureOf(apply(await freshClient(), input, { serverSide: true }));
  expect(failures[0].fields).toMatchObject([{ path: 'metadata.labels.a', source: { line: 6 } }]);
});

test("an overlay's mistakes are placed in the overlay, each at its own line", async () => {
  const files = {
    'base/kustomization.yaml': 'resources: [web.yaml]',
    'base/web.yaml': web(),
    'prod/kustomization.yaml': 'resources: [../base]\nreplicas:\n- name: web\n  count: -1\npatches: [{path: p.yaml}]',
    'prod/p.yaml':
      'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n    spec:\n      containers:\n      - name: ap\n',
  };
  const { message, failures } = await failureOf(apply(await freshClient(), await build('prod', { files })));
  expect(failures[0].fields).toEqual([
    { path: 'spec.replicas', source: { file: 'prod/kustomization.yaml', line: 4, column: 3 } },
    { path: 'spec.template.spec.containers[0].image', source: { file: 'prod/p.yaml', line: 8, column: 9 } },
  ]);
  expect(message).toMatch(/^prod\/kustomization.yaml:4: .*containers\[0\]\.image is at prod\/p.yaml:8$/);
});

const WORKLOADS = `${web()}---
apiVersion: batch/v1
kind: Job
metadata: {name: job}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: a, args: [], resources: {limits: {cpu: 0.5}}, image: job}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: a, image: db}]}}
  volumeClaimTemplates: [{metadata: {name: d}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
---
apiVersion: v1
kind: Secret
metadata: {name: s}
data: {a: YQ==}
`;
const overlay = (lines) =>
  build('prod', {
    files: {
      'base/kustomization.yaml': 'resources: [all.yaml]',
      'base/all.yaml': WORKLOADS,
      'prod/kustomization.yaml': `resources: [../base]\n${lines}`,
    },
  });
const setting = (kind, path, value) =>
  `patches:\n- target: {kind: ${kind}}\n  patch: |\n    - {op: add, path: ${path}, value: ${value}}`;

test.each([
  ['a label in an immutable selector', 'labels:\n- includeSelectors: true\n  pairs: {new: x}', 4],
  ["a new tag in a Job's template", 'images:\n- name: job\n  newTag: v2', 4],
  [
    'a larger claim template, beside replicas that may change',
    `replicas: [{name: db, count: 2}]\n${setting('StatefulSet', '/spec/volumeClaimTemplates/0/spec/resources/requests/storage', '2Gi')}`,
    6,
  ],
  ['a label that the selector misses', setting('Deployment', '/spec/template/metadata/labels/app', 'other'), 5],
  ['a version that is not served', setting('Deployment', '/apiVersion', 'apps/v9'), 5],
  ['bad base64', setting('Secret', '/data/b', 'not-base64'), 5],
  ['a Namespace that does not exist', '\nnamespace: nowhere', 3],
])("the overlay's line is named for %s", async (_, lines, line) => {
  const kube = await freshClient();
  await apply(kube, await overlay(''));
  const { failures } = await failureOf(apply(kube, await overlay(lines)));
  expect(new Set(failures.map(({ source }) => `${source.file}:${source.line}`))).toEqual(
    new Set([`prod/kustomization.yaml:${line}`]),
  );
});

test("the server's warning of an unknown field names that field's line", async () => {
  const warnings = [];
  const kube = await freshClient({ onWarning: (warning) => warnings.push(warning) });
  await diff(kube, read(web({ container: 'imagee: web' })), { fieldValidation: 'Warn' });
  expect(warnings).toEqual([expect.stringMatching(/^web.yaml:19: deployment.apps\/web: unknown field/)]);
});

test('a key with a dot is not mistaken for a shorter key', () => {
  const { sources } = read('apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  a: x\n  a.b: y\n');
  expect(locateField(sources[0], ['data', 'a', 'b']).line).toBe(6);
});

test('an immutable field is named in a short line, without the value that holds it', async () => {
  const kube = await freshClient();
  await apply(kube, await overlay(''));
  const { failures, message } = await failureOf(apply(kube, await overlay('images:\n- name: job\n  newTag: v2')));
  expect(failures[0].immutable).toEqual(['spec.template.spec.containers[0].image']);
  expect(message).toMatch(
    /^prod\/kustomization.yaml:4: job.batch\/\w+: spec.template.spec.containers\[0].image: field is immutable$/,
  );
});
