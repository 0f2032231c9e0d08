import { describe, test } from 'vitest';

import { ConfigMap, deployment, Lease } from '../support/objects.js';
import { expectVerdict } from '../support/verdicts.js';

const configMap = (metadata) => ({ ...ConfigMap, metadata: { name: 'a', ...metadata } });
const generated = (generateName, kind = ConfigMap) => ({ ...kind, metadata: { generateName } });
const owner = (fields = {}) => ({ apiVersion: 'apps/v1', kind: 'Deployment', name: 'a', uid: 'u', ...fields });
const owned = (...ownerReferences) => configMap({ ownerReferences });
const ClusterRole = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole' };
const x = (times) => 'x'.repeat(times);

describe('names', () => {
  test.each([
    ['dots and dashes', configMap({ name: '1a.b-c' }), undefined],
    ['253 characters', configMap({ name: x(253) }), undefined],
    ['254 characters', configMap({ name: x(254) }), 'metadata.name'],
    ['a capital', configMap({ name: 'Web' }), 'metadata.name'],
    ['an empty part', configMap({ name: 'a..b' }), 'metadata.name'],
    ['a line break at the end', configMap({ name: 'a\n' }), 'metadata.name'],
    ['a colon in a role', { ...ClusterRole, metadata: { name: 'A:b c' } }, undefined],
    ['a slash in a role', { ...ClusterRole, metadata: { name: 'a/b' } }, 'metadata.name'],
    ['a namespace with a dot', configMap({ namespace: 'a.b' }), 'metadata.namespace'],
    ['an empty namespace', configMap({ namespace: '' }), undefined],
    ['any namespace of a ClusterRole', { ...ClusterRole, metadata: { name: 'a', namespace: 'A_' } }, undefined],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});

describe('generateName', () => {
  test.each([
    ['a dash at the end', generated('web-'), undefined],
    ['no dash', generated('web'), undefined],
    ['a dot at the end', generated('web.'), 'metadata.generateName'],
    ['a dash alone', generated('-'), 'metadata.generateName'],
    ['a capital', generated('Web-'), 'metadata.generateName'],
    ['a bad character before the dash', generated('web_-'), 'metadata.generateName'],
    ['the same beside a name', configMap({ generateName: 'web_-' }), undefined],
    ['a bad prefix beside a name', configMap({ generateName: 'W_b' }), 'metadata.generateName'],
    ['a prefix that is cut', generated(x(253)), undefined],
    ['a prefix that is too long', generated(x(254)), 'metadata.generateName'],
    ['a slash for a role', generated('a/-', ClusterRole), 'metadata.generateName'],
    [
      'a slash beside the name of a role',
      { ...ClusterRole, metadata: { name: 'a', generateName: 'a/-' } },
      'metadata.generateName',
    ],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test("a capital in a quota's update", () => {
    const old = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'a' } };
    return expectVerdict({ ...old, metadata: { name: 'a', generateName: 'Web-' } }, undefined, { old });
  });
});

describe('labels and annotations', () => {
  test.each([
    ['a prefix and an empty value', configMap({ labels: { 'a.example/B_c': '' } }), undefined],
    ['a null value', configMap({ labels: { a: null } }), undefined],
    ['a key with a space', configMap({ labels: { 'a b': 'c' } }), 'metadata.labels[a b]'],
    ['a capital in the prefix of a label', configMap({ labels: { 'A.b/c': 'c' } }), 'metadata.labels[A.b/c]'],
    ['a capital in the prefix of an annotation', configMap({ annotations: { 'A.b/c': 'c d' } }), undefined],
    ['two slashes', configMap({ annotations: { 'a/b/c': '' } }), 'metadata.annotations[a/b/c]'],
    ['a value of 63 characters', configMap({ labels: { a: x(63) } }), undefined],
    ['a value of 64 characters', configMap({ labels: { a: x(64) } }), 'metadata.labels.a'],
    ['256 KiB of annotations', configMap({ annotations: { a: x(256 * 1024 - 1) } }), undefined],
    ['a byte more', configMap({ annotations: { a: `é${x(256 * 1024 - 2)}` } }), 'metadata.annotations'],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});

describe('owners and finalizers', () => {
  const controller = owner({ controller: true });
  test.each([
    ['an owner', owned(owner()), undefined],
    ['no uid', owned(owner({ uid: undefined })), 'metadata.ownerReferences[0].uid'],
    ['no version', owned(owner({ apiVersion: 'apps/' })), 'metadata.ownerReferences[0].apiVersion'],
    ['two slashes', owned(owner({ apiVersion: 'a/b/c' })), 'metadata.ownerReferences[0].apiVersion'],
    ['an Event', owned(owner({ apiVersion: 'v1', kind: 'Event' })), 'metadata.ownerReferences[0]'],
    ['one controller twice', owned(controller, controller), undefined],
    ['two controllers', owned(controller, { ...controller, uid: 'v' }), 'metadata.ownerReferences[1].controller'],
    ['a finalizer with a domain', configMap({ finalizers: ['a.example/b', 'orphan'] }), undefined],
    ['a finalizer without one', configMap({ finalizers: ['cleanup'] }), 'metadata.finalizers[0]'],
    ['the same on a Lease', { ...Lease, metadata: { name: 'a', finalizers: ['cleanup'] } }, undefined],
    ['opposite finalizers', configMap({ finalizers: ['orphan', 'foregroundDeletion'] }), 'metadata.finalizers'],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});

describe('fields that the server sets', () => {
  test.each([
    [
      'a uid and times',
      configMap({ uid: 'u', creationTimestamp: null, deletionTimestamp: '2025-01-01T00:00:00Z' }),
      undefined,
    ],
    ['malformed managedFields', configMap({ managedFields: [{ operation: 'Guess' }] }), undefined],
  ])('%s', (_, object, path) => expectVerdict(object, path));
});

describe('updates', () => {
  const old = { ...configMap({}), immutable: true, data: { a: '1' } };
  test.each([
    ['a new label', { ...old, metadata: { name: 'a', labels: { a: 'b' } } }, undefined],
    ['new data in an immutable ConfigMap', { ...old, data: { a: '2' } }, 'data'],
  ])('%s', (_, object, path) => expectVerdict(object, path, { old }));
});

describe("an update with the server's own fields", () => {
  test.each([
    ['uid', 'a'],
    ['resourceVersion', 'a'],
    ['deletionTimestamp', '2025-03-01T10:00:00Z'],
    ['deletionGracePeriodSeconds', 0],
  ])('%s', (field, value) => expectVerdict(configMap({ [field]: value }), `metadata.${field}`, { old: configMap({}) }));
});

test.each([
  ['a LimitRange with no name', { apiVersion: 'v1', kind: 'LimitRange', metadata: {} }, undefined],
  ['a LimitRange with no metadata', { apiVersion: 'v1', kind: 'LimitRange' }, undefined],
  ['a ConfigMap with no name', { ...ConfigMap, metadata: {} }, 'metadata.name'],
  ['a negative generation', configMap({ generation: -1 }), 'metadata.generation'],
  [
    'a negative generation that the server replaces',
    { ...deployment('a'), metadata: { name: 'a', generation: -1 } },
    undefined,
  ],
])('%s', (_, object, path) => expectVerdict(object, path));

test("an update's generation is ignored", () =>
  expectVerdict(configMap({ generation: -1 }), undefined, { old: configMap({}) }));
