import { describe, expect, test } from 'vitest';

import { check } from '../../../src/check/check.js';
import { uniqueName } from '../../support/cluster.js';
import { named, PersistentVolumeClaim } from '../../support/objects.js';
import { expectVerdict } from '../../support/verdicts.js';

const storage = (kind, fields, name = 'a') => named({ apiVersion: 'storage.k8s.io/v1', kind }, name, fields);
const accessModes = ['ReadWriteOnce'];

describe('a claim', () => {
  const claim = (spec = {}, annotations?) =>
    named(PersistentVolumeClaim, 'a', {
      metadata: { annotations },
      spec: { accessModes, resources: { requests: { storage: '1Gi' } }, ...spec },
    });
  const sized = (size) => claim({ resources: { requests: { storage: size } } });
  const source = { kind: 'PersistentVolumeClaim', name: 'b' };
  const annotated = { 'volume.beta.kubernetes.io/storage-class': 'a' };

  test.each([
    ['no access mode', claim({ accessModes: [] }), 'spec.accessModes'],
    ['one Pod and many', claim({ accessModes: ['ReadWriteOncePod', 'ReadOnlyMany'] }), 'spec.accessModes'],
    ['no size', claim({ resources: null }), 'spec.resources.requests.storage'],
    ['a size of zero', sized(0), 'spec.resources.requests.storage'],
    ['an empty class', claim({ storageClassName: '' }), undefined],
    ['an empty mode', claim({ volumeMode: '' }), 'spec.volumeMode'],
    ['a source that the server drops', claim({ dataSource: { kind: 'Secret', name: '' } }), undefined],
    ['a reference that the server drops', claim({ dataSourceRef: { kind: 'A', name: '', namespace: 'a' } }), undefined],
    [
      'a reference with no group',
      claim({ dataSourceRef: { kind: 'VolumeSnapshot', name: 'a' } }),
      'spec.dataSourceRef.kind',
    ],
    ['two sources', claim({ dataSource: source, dataSourceRef: { ...source, name: 'c' } }), 'spec.dataSource'],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test.each([
    ['changes its unit', claim(), sized('1024Mi'), undefined],
    ['shrinks', claim(), sized('1G'), 'spec.resources.requests.storage'],
    ['is shared', claim(), claim({ accessModes: ['ReadWriteMany'] }), 'spec.accessModes'],
    ['gets a class and a volume', claim(), claim({ storageClassName: 'a', volumeName: 'a' }), undefined],
    [
      'gets a class in place of none',
      claim({ storageClassName: '' }),
      claim({ storageClassName: 'a' }),
      'spec.storageClassName',
    ],
    ['moves its class to the field', claim({}, annotated), claim({ storageClassName: 'a' }), undefined],
    [
      'moves to another class',
      claim({}, annotated),
      claim({ storageClassName: 'b' }, annotated),
      'spec.storageClassName',
    ],
    ['moves its source to the newer field', claim({ dataSource: source }), claim({ dataSourceRef: source }), undefined],
    [
      'moves its source away',
      claim({ dataSourceRef: source }),
      claim({ dataSourceRef: { ...source, namespace: 'a' } }),
      'spec.dataSourceRef',
    ],
    ['gets a source', claim(), claim({ dataSource: source }), 'spec.dataSource'],
  ])('%s', (_, old, object, path) => expectVerdict(object, path, { old }));

  // The test server has no provisioner to bind a claim, and lets only a bound claim grow.
  test('is taken to be bound, and may grow', async () => {
    expect(await check([sized('2Gi')], { against: [claim()] })).toEqual([]);
  });
});

describe('a PersistentVolume', () => {
  const volume = (spec, name = 'a') =>
    named({ apiVersion: 'v1', kind: 'PersistentVolume' }, name, {
      spec: { accessModes, capacity: { storage: '1Gi' }, storageClassName: 'unclaimed', ...spec },
    });
  const csi = { driver: 'A.example', volumeHandle: 'a' };
  const secret = { name: 'a', namespace: 'a' };
  const on = (key) => ({ required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'Exists' }] }] } });

  test.each([
    ['no source', volume({}), 'spec'],
    ['two sources', volume({ csi, hostPath: { path: '/a' } }), 'spec.hostPath'],
    ['flexVolume beside hostPath', volume({ flexVolume: { driver: 'a' }, hostPath: { path: '/a' } }), undefined],
    ['flexVolume beside csi', volume({ flexVolume: { driver: 'a' }, csi }), 'spec.flexVolume'],
    ['no capacity', volume({ csi, capacity: null }), 'spec.capacity.storage'],
    ['another capacity', volume({ csi, capacity: { storage: 1, cpu: 1 } }), 'spec.capacity.cpu'],
    ['a local volume on no node', volume({ local: { path: '/a' } }), 'spec.nodeAffinity'],
    ['a local volume', volume({ local: { path: '/a' }, nodeAffinity: on('a') }), undefined],
    ['an empty affinity', volume({ csi, nodeAffinity: {} }), 'spec.nodeAffinity.required'],
    [
      'a recycled root',
      volume({ hostPath: { path: '/./' }, persistentVolumeReclaimPolicy: 'Recycle' }),
      'spec.persistentVolumeReclaimPolicy',
    ],
    [
      'a Secret in no namespace',
      volume({ csi: { ...csi, nodePublishSecretRef: { name: 'a' } } }),
      'spec.csi.nodePublishSecretRef.namespace',
    ],
    ['a Secret that is not validated', volume({ csi: { ...csi, nodeStageSecretRef: {} } }), undefined],
    [
      'attributes with no driver',
      volume({ hostPath: { path: '/a' }, volumeAttributesClassName: 'a' }),
      'spec.volumeAttributesClassName',
    ],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test.each([
    [{ nfs: { server: 'a', path: '/' } }, undefined],
    [{ csi }, 'metadata.annotations[volume.beta.kubernetes.io/mount-options]'],
  ])('mount options in an annotation, for %j', (spec, path) => {
    const annotations = { 'volume.beta.kubernetes.io/mount-options': 'ro' };
    return expectVerdict({ ...volume(spec), metadata: { name: 'a', annotations } }, path);
  });

  test.each([
    ['gets another handle', { csi: { ...csi, volumeHandle: 'b' } }, 'spec.csi.volumeHandle'],
    [
      'gets a Secret to grow with',
      { csi: { ...csi, controllerExpandSecretRef: secret }, capacity: { storage: '2Gi' } },
      undefined,
    ],
    ['follows a renamed label', { nodeAffinity: on('kubernetes.io/os') }, undefined],
    ['moves to other nodes', { nodeAffinity: on('a') }, 'spec.nodeAffinity'],
  ])('%s', (_, change, path) => {
    const [name, spec] = [uniqueName(), { csi, nodeAffinity: on('beta.kubernetes.io/os') }];
    return expectVerdict(volume({ ...spec, ...change }, name), path, { old: volume(spec, name) });
  });
});

describe('classes and drivers', () => {
  const storageClass = (fields, name?) => storage('StorageClass', { provisioner: 'A.example/b', ...fields }, name);
  const attributes = (parameters, name?) =>
    storage('VolumeAttributesClass', { driverName: 'a.example', parameters }, name);
  const driver = (spec, name?) => storage('CSIDriver', { spec }, name);
  const zones = (...terms) =>
    storageClass({ allowedTopologies: terms.map((values) => ({ matchLabelExpressions: [{ key: 'zone', values }] })) });

  test.each([
    ['no provisioner', storageClass({ provisioner: '' }), 'provisioner'],
    ['a class that recycles', storageClass({ reclaimPolicy: 'Recycle' }), 'reclaimPolicy'],
    ['an empty key', storageClass({ parameters: { '': 'a' } }), 'parameters'],
    ['two topologies', zones(['a'], ['a', 'b']), undefined],
    ['a topology twice', zones(['b', 'a'], ['a', 'b']), 'allowedTopologies[1]'],
    ['an empty topology', storageClass({ allowedTopologies: [{}] }), 'allowedTopologies[0].matchLabelExpressions'],
    ['no attributes', attributes({}), 'parameters'],
    ['an empty attribute', attributes({ a: '' }), undefined],
    [
      'a short-lived token',
      driver({ tokenRequests: [{ audience: 'a', expirationSeconds: 599 }] }),
      'spec.tokenRequests[0].expirationSeconds',
    ],
    ['two tokens for no audience', driver({ tokenRequests: [{}, { audience: '' }] }), 'spec.tokenRequests[1]'],
  ])('%s', (_, object, path) => expectVerdict(object, path));

  test.each([
    [
      'a class spells out its defaults',
      storageClass,
      {},
      { reclaimPolicy: 'Delete', allowVolumeExpansion: true },
      undefined,
    ],
    ['a class waits for a Pod', storageClass, {}, { volumeBindingMode: 'WaitForFirstConsumer' }, 'volumeBindingMode'],
    ['a class gets a parameter', storageClass, {}, { parameters: { a: 'b' } }, 'parameters'],
    ['attributes change', attributes, { a: 'b' }, { a: 'c' }, 'parameters'],
    [
      'a driver spells out its defaults',
      driver,
      {},
      { volumeLifecycleModes: ['Persistent'], podInfoOnMount: true },
      undefined,
    ],
    ['a driver stops attaching', driver, {}, { attachRequired: false }, 'spec.attachRequired'],
  ])('%s', (_, make, before, after, path) => {
    const name = uniqueName();
    return expectVerdict(make(after, name), path, { old: make(before, name) });
  });
});
