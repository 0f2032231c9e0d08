import { describe, expect, test } from 'vitest';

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
    ['a bad label', { label: 'ok: a\n    a.example/b: two words' }, 7],
    ["a Pod template's bad label", { podLabel: 'two words: b' }, 13],
    ['the item that lacks a field', { container: 'tty: true\n      - name: third' }, 20],
  ])('%s', async (_, mistake, line) => {
    const error = await failureOf(ROUTES[route](await freshClient(), read(web(mistake))));
    expect(error.message).toMatch(new RegExp(`^web.yaml:${line}: deployment.apps/web: `));
  });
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
