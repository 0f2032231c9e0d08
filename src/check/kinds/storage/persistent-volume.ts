import type { Field } from '../../field.js';
import { refuseChanges } from '../../rules/changes.js';
import {
  all,
  defaultsTo,
  each,
  exactlyOneOf,
  fields,
  forbidden,
  immutable,
  oneOf,
  onUpdate,
  pointerDefaultsTo,
  positiveQuantity,
  present,
  required,
  type Rule,
  type Shape,
  since,
  unlessEmpty,
  when,
} from '../../rules/combinators.js';
import { dnsLabel, dnsSubdomain } from '../../rules/formats.js';
import { nodeSelector } from '../../rules/node-selector.js';
import { withoutBacksteps } from '../../rules/paths.js';
import type { KindRules } from '../kind-rules.js';
import { csiDriverName, iscsiInterfaceFits, STORAGE_SOURCES } from '../pods/volumes/storage-sources.js';
import { accessModes, claimSpecDefaults, volumeMode } from './claim-spec.js';

/** The deprecated node labels that an update may replace in `nodeAffinity`, with their successors. */
const RENAMED_LABELS = new Map([
  ['failure-domain.beta.kubernetes.io/zone', 'topology.kubernetes.io/zone'],
  ['failure-domain.beta.kubernetes.io/region', 'topology.kubernetes.io/region'],
  ['beta.kubernetes.io/os', 'kubernetes.io/os'],
  ['beta.kubernetes.io/arch', 'kubernetes.io/arch'],
  ['beta.kubernetes.io/instance-type', 'node.kubernetes.io/instance-type'],
]);

const secretReference: Rule = fields({ name: required(dnsSubdomain), namespace: required(dnsLabel) });
const namespacedSecret: Rule = fields({ secretRef: fields({ namespace: required() }) });

/** The sources that Pods lack, and what a PersistentVolume adds to the others. */
const OWN_SOURCES: Shape = {
  azureFile: fields({ secretNamespace: when(({ isSet }) => isSet, required()) }),
  cinder: namespacedSecret,
  csi: fields({
    driver: csiDriverName,
    volumeHandle: required(),
    controllerExpandSecretRef: secretReference,
    controllerPublishSecretRef: secretReference,
    nodeExpandSecretRef: secretReference,
    nodePublishSecretRef: secretReference,
  }),
  glusterfs: fields({ endpointsNamespace: dnsLabel }),
  iscsi: all({ secretRef: fields({ name: required() }) }, (source) =>
    iscsiInterfaceFits(source.root.at('metadata', 'name').text)(source),
  ),
  local: fields({ path: required(withoutBacksteps) }),
  storageos: namespacedSecret,
};

const SOURCE_NAMES = Object.keys({ ...STORAGE_SOURCES, ...OWN_SOURCES }).sort();

/** The sources beside which the server tolerates a `flexVolume`, though it allows only one source otherwise. */
const TOLERATE_FLEX_VOLUME =
  `awsElasticBlockStore cephfs cinder fc flocker gcePersistentDisk glusterfs hostPath iscsi nfs quobyte
  rbd`.split(/\s+/);

/** The sources for which mount options may be given in an annotation, as they were before `spec.mountOptions`. */
const TAKE_ANNOTATED_OPTIONS =
  `awsElasticBlockStore azureDisk azureFile cephfs cinder gcePersistentDisk glusterfs iscsi nfs
  photonPersistentDisk quobyte rbd vsphereVolume`.split(/\s+/);

const sourceDefaults: Rule = fields({
  azureDisk: fields({
    cachingMode: pointerDefaultsTo('ReadWrite'),
    fsType: pointerDefaultsTo('ext4'),
    kind: pointerDefaultsTo('Shared'),
  }),
  iscsi: fields({ iscsiInterface: defaultsTo('default') }),
  rbd: fields({ pool: defaultsTo('rbd'), user: defaultsTo('admin'), keyring: defaultsTo('/etc/ceph/keyring') }),
  scaleIO: fields({ storageMode: defaultsTo('ThinProvisioned'), fsType: defaultsTo('xfs') }),
});

const capacity: Rule = all(
  (field) => required(positiveQuantity)(field.at('storage')),
  each(
    when(
      ({ key }) => key !== 'storage',
      (entry) => entry.refuse('may not be set: the only capacity is storage'),
    ),
  ),
);

const spec: Rule = all(
  checkOneSource,
  STORAGE_SOURCES,
  OWN_SOURCES,
  {
    accessModes,
    capacity,
    persistentVolumeReclaimPolicy: unlessEmpty(oneOf('Retain', 'Delete', 'Recycle')),
    storageClassName: unlessEmpty(dnsSubdomain),
    volumeMode: [volumeMode, immutable],
    volumeAttributesClassName: since(34, dnsSubdomain, checkAttributesClass),
    nodeAffinity: fields({ required: present(nodeSelector) }),
  },
  (field) => {
    const [affinity, policy] = [field.at('nodeAffinity'), field.at('persistentVolumeReclaimPolicy')];
    if (field.at('local').isSet && !affinity.isSet) affinity.refuse('is required for a local volume');
    if (policy.text === 'Recycle' && /^\/(?:\.?\/)*\.?$/.test(field.at('hostPath', 'path').text))
      policy.refuse('may not be Recycle when the hostPath is "/"');
  },
  onUpdate(checkSameSource, { nodeAffinity: checkSameAffinity }),
);

export const PERSISTENT_VOLUME: KindRules = {
  isClusterScoped: true,
  hasQualifiedFinalizers: true,
  defaults: fields({ spec: [claimSpecDefaults, sourceDefaults] }),
  validate: fields({ spec }, checkMountOptions),
};

function checkOneSource(volume: Field): void {
  const toleratesFlex = TOLERATE_FLEX_VOLUME.some((name) => volume.at(name).isSet);
  exactlyOneOf(...SOURCE_NAMES.filter((name) => !toleratesFlex || name !== 'flexVolume'))(volume);
}

function checkMountOptions(volume: Field): void {
  if (!TAKE_ANNOTATED_OPTIONS.some((name) => volume.at('spec', name).isSet))
    forbidden('for this kind of volume')(
      volume.at('metadata', 'annotations', 'volume.beta.kubernetes.io/mount-options'),
    );
}

function checkAttributesClass(name: Field): void {
  if (name.isSet && !name.parent!.at('csi').isSet) name.refuse('may only be set for a csi volume');
  if (!name.isSet && name.old?.isSet) name.refuse('cannot be removed once it is set', 'immutable');
}

function checkSameSource(volume: Field): void {
  const secret = volume.at('csi', 'controllerExpandSecretRef');
  // This reference alone may be added later.
  const isAdded = secret.isSet && !secret.old!.isSet;
  const unchanged = refuseChanges(
    'cannot be changed once the volume exists; it would have to be created again',
    ({ key }) => isAdded && key === secret.key,
  );
  for (const name of SOURCE_NAMES) unchanged(volume.at(name));
}

function checkSameAffinity(affinity: Field): void {
  if (!affinity.old!.isSet) return;
  for (const term of affinity.at('required', 'nodeSelectorTerms').parts) {
    for (const key of term.at('matchExpressions').parts.map((requirement) => requirement.at('key')))
      if (RENAMED_LABELS.get(key.old!.text) === key.text) key.old!.set(key.text);
  }
  immutable(affinity);
}
