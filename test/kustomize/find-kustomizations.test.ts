import { symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { expect, test } from 'vitest';

import { findKustomizations } from '../../src/entry/kustomize.js';
import { folderWith } from '../support/files.js';

const COMPONENT = 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n';
const find = (files, folder = '.') =>
  findKustomizations(folder, { cwd: folderWith(files) }).map((path) => path.replaceAll('\\', '/'));

test('only what nothing includes is listed, in order, and never a Component', () => {
  const files = {
    'prod/kustomization.yaml': 'resources: [../base/]\ncomponents: [../tls]\ntransformers: [../labels]',
    'dev/Kustomization': '\ufeffBases:\r\n- ../base\r\n',
    'dev/nested/kustomization.yml': 'resources: [a.yaml, "https://example.test/org/repo//base"]',
    'base/kustomization.yaml': 'resources: [a.yaml]',
    'labels/kustomization.yaml': 'resources: [a.yaml]',
    'tls/kustomization.yaml': `${COMPONENT}resources: [../issuer]`,
    'unused/kustomization.yaml': COMPONENT,
    'issuer/kustomization.yaml': 'resources: [a.yaml]',
    'flux/kustomization.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization',
    'node_modules/x/kustomization.yaml': 'resources: [../../prod]',
    '.git/kustomization.yaml': '',
  };
  expect(find(files)).toEqual(['dev', 'dev/nested', 'prod']);
  expect(find(files, 'base')).toEqual(['base']);
});

test('a malformed kustomization and a cycle are listed, so that a build reports them', () => {
  expect(
    find({
      'a/kustomization.yaml': 'resources: [../b]',
      'b/kustomization.yaml': 'resources: [../a]',
      'broken/kustomization.yaml': 'resources: [',
      'misspelt/kustomization.yaml': 'resources: [../base, 7, {}]\nnamePrefx: a',
      'base/kustomization.yaml': 'resources: [a.yaml]',
    }),
  ).toEqual(['a', 'broken', 'misspelt']);
});

test('a link is not searched, and a base that is included through one is known', () => {
  const cwd = folderWith({ 'app/kustomization.yaml': 'resources: [link]', 'base/kustomization.yaml': 'resources: []' });
  symlinkSync('../base', join(cwd, 'app/link'));
  symlinkSync('..', join(cwd, 'app/up'));
  expect(findKustomizations('.', { cwd })).toEqual(['app']);
});

test('the folder must exist', () => {
  expect(() => find({}, 'nope')).toThrow('nope: no such directory');
  expect(() => find({ a: '' }, 'a')).toThrow('a: a file, and not a folder');
});
