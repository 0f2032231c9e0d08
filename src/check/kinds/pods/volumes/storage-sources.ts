// The volume sources that name storage outside the Pod. PersistentVolumes have most of them too.
import {
  atMostBytes,
  between,
  each,
  fields,
  oneOf,
  present,
  required,
  type Rule,
  satisfies,
  type Shape,
  unlessEmpty,
  when,
} from '../../../rules/combinators.js';
import { DNS_SUBDOMAIN, dnsLabel, type Format, hasFormat } from '../../../rules/formats.js';
import { withoutBacksteps } from '../../../rules/paths.js';

const MAX_ISCSI_INTERFACE_NAME = 64;

const ISCSI_NAME: Format = {
  accepts: (text) => /^(?:eui.[a-zA-Z\d]{16}|naa.[a-zA-Z\d]{32})$/.test(text) || isQualifiedIscsiName(text),
  description: 'an iSCSI name, such as iqn.2001-04.com.example:storage, or one that starts with eui. or naa.',
};

/** The server looks for `iqn.YYYY-MM.domain:name` at the end of the text, and lets other text come before it. */
function isQualifiedIscsiName(text: string): boolean {
  const lastWord = text.split(/[,;*&$|\t\n\f\r ]/).at(-1)!;
  const beforeColons = lastWord.slice(0, -1).split(':').slice(0, -1);
  const hasDate = (part: string): boolean => /iqn\.\d{4}-\d\d\../.test(part.split(/[^a-zA-Z\d.-]/).at(-1)!);
  return text.startsWith('iqn') && beforeColons.some(hasDate);
}

/** The name of a CSI driver, which may have capitals. */
export const csiDriverName: Rule = required(
  atMostBytes(63),
  hasFormat({ ...DNS_SUBDOMAIN, accepts: (text) => DNS_SUBDOMAIN.accepts(text.toLowerCase()) }),
);

const byteNumber = between(0, 255);
const namedSecret = fields({ name: required() });

const azureDisk = fields(
  {
    diskName: required(),
    diskURI: required(),
    cachingMode: oneOf('None', 'ReadOnly', 'ReadWrite'),
    kind: oneOf('Shared', 'Dedicated', 'Managed'),
  },
  (disk) => {
    const [uri, kind] = [disk.at('diskURI'), disk.at('kind')];
    const start = kind.text === 'Managed' ? '/subscriptions/' : 'https://';
    if (!uri.isEmpty && !uri.text.startsWith(start))
      uri.refuseValue(`must start with ${start} for kind ${kind.quoted}`);
  },
);

const fibreChannel = fields({}, (source) => {
  const [targets, ids] = [source.at('targetWWNs'), source.at('wwids')];
  if (targets.isEmpty === ids.isEmpty) source.refuse('needs either targetWWNs or wwids, and not both');
  if (!targets.isEmpty) present(byteNumber)(source.at('lun'));
});

const flexVolume = fields({
  driver: required(),
  options: each((option) => {
    if (/(?:^|\.)(?:kubernetes|k8s)\.io$/i.test(String(option.key).split('/')[0]!))
      option.refuse('the domains kubernetes.io and k8s.io are reserved');
  }),
});

const flocker = fields(
  { datasetName: satisfies(({ text }) => !text.includes('/'), 'may not contain "/"') },
  (source) => {
    if (source.at('datasetName').isEmpty === source.at('datasetUUID').isEmpty)
      source.refuse('needs either datasetName or datasetUUID, and not both');
  },
);

const iscsi = fields(
  {
    targetPortal: required(),
    iqn: required(hasFormat(ISCSI_NAME)),
    lun: byteNumber,
    initiatorName: hasFormat(ISCSI_NAME),
  },
  when((source) => source.at('chapAuthDiscovery').isTrue || source.at('chapAuthSession').isTrue, {
    secretRef: present(),
  }),
);

/** With an `initiatorName`, the kubelet names an iSCSI interface after the volume and the portal. */
export function iscsiInterfaceFits(volumeName: string): Rule {
  return when((source) => source.at('initiatorName').isSet, {
    targetPortal: satisfies(
      ({ text }) => `${volumeName}:${text}`.length <= MAX_ISCSI_INTERFACE_NAME,
      `and the volume's name may have ${MAX_ISCSI_INTERFACE_NAME - 1} characters in all when initiatorName is set`,
    ),
  });
}

const quobyte = fields({
  registry: required(
    satisfies(
      ({ text }) => text.split(',').every((address) => /^(?:\[[^[\]]*\]|[^:[\]]*):[^:[\]]*$/.test(address)),
      'is not a list of host:port, with commas between',
    ),
  ),
  tenant: atMostBytes(64),
  volume: required(),
});

const HOST_PATH_TYPES = [
  'DirectoryOrCreate',
  'Directory',
  'FileOrCreate',
  'File',
  'Socket',
  'CharDevice',
  'BlockDevice',
];

/** By field name. A PersistentVolume's references to Secrets have a namespace too, which these rules leave alone. */
export const STORAGE_SOURCES: Shape = {
  awsElasticBlockStore: fields({ volumeID: required(), partition: byteNumber }),
  azureDisk,
  azureFile: fields({ secretName: required(), shareName: required() }),
  cephfs: fields({ monitors: required() }),
  cinder: fields({ volumeID: required(), secretRef: namedSecret }),
  fc: fibreChannel,
  flexVolume,
  flocker,
  gcePersistentDisk: fields({ pdName: required(), partition: byteNumber }),
  glusterfs: fields({ endpoints: required(), path: required() }),
  hostPath: fields({ path: required(withoutBacksteps), type: unlessEmpty(oneOf(...HOST_PATH_TYPES)) }),
  iscsi,
  nfs: fields({
    server: required(),
    path: required(satisfies(({ text }) => text.startsWith('/'), 'is not an absolute path')),
  }),
  photonPersistentDisk: fields({ pdID: required() }),
  portworxVolume: fields({ volumeID: required() }),
  quobyte,
  rbd: fields({ monitors: required(), image: required() }),
  scaleIO: fields({ gateway: required(), system: required(), volumeName: required() }),
  storageos: fields({ volumeName: required(dnsLabel), volumeNamespace: unlessEmpty(dnsLabel), secretRef: namedSecret }),
  vsphereVolume: fields({ volumePath: required() }),
};
