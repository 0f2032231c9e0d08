// A Pod's `volumes`.
import type { Field } from '../../../field.js';
import {
  all,
  each,
  fields,
  present,
  refuseRepeats,
  required,
  type Rule,
  type Shape,
} from '../../../rules/combinators.js';
import { DNS_SUBDOMAIN, dnsLabel, dnsSubdomain } from '../../../rules/formats.js';
import { annotations, labels } from '../../../rules/metadata.js';
import { descendingPath } from '../../../rules/paths.js';
import { nonNegativeQuantity } from '../../../rules/resource-lists.js';
import { claimSpec } from '../../storage/claim-spec.js';
import { FILE_SOURCES } from './files.js';
import { csiDriverName, iscsiInterfaceFits, STORAGE_SOURCES } from './storage-sources.js';

const claimMetadata = all(
  { labels, annotations },
  each((field) => {
    const isZero = field.isEmpty && !Array.isArray(field.value);
    if (!isZero && field.key !== 'labels' && field.key !== 'annotations')
      field.refuse("may not be set: an ephemeral volume's claim takes only labels and annotations");
  }),
);

const SOURCES: Shape = {
  ...STORAGE_SOURCES,
  ...FILE_SOURCES,
  csi: fields({ driver: csiDriverName, nodePublishSecretRef: fields({ name: required(dnsSubdomain) }) }),
  emptyDir: fields({ sizeLimit: nonNegativeQuantity }),
  ephemeral: fields({ volumeClaimTemplate: present({ metadata: claimMetadata, spec: claimSpec }) }),
  gitRepo: fields({ repository: required(), directory: descendingPath }),
  persistentVolumeClaim: fields({ claimName: required() }),
};

const volume: Rule = all({ name: required(dnsLabel), ...SOURCES }, (field) => {
  const [source, ...others] = field.parts.filter(({ key }) => key !== 'name');
  for (const other of others)
    other.given(source!).refuse(`may not be set beside ${source!.key}: a volume has one source`);
  iscsiInterfaceFits(field.at('name').text)(field.at('iscsi'));
});

export function checkVolumes(volumes: readonly Field[]): void {
  for (const field of volumes) volume(field);
  refuseRepeats(volumes, 'name', 'is the name of another volume');
}

/** The claim of an ephemeral volume is named after the Pod and the volume, so these rules do not hold for a template. */
export function checkEphemeralClaimNames(pod: Field): void {
  const [podName, volumes] = [pod.at('metadata', 'name').text, pod.at('spec', 'volumes').parts];
  if (!DNS_SUBDOMAIN.accepts(podName)) return;
  const claimNames = new Set<string>();
  for (const name of volumes.filter((field) => field.at('ephemeral').isSet).map((field) => field.at('name'))) {
    const claimName = `${podName}-${name.text}`;
    claimNames.add(claimName);
    if (claimName.length > 253) name.refuseValue("and the Pod's name make a claim's name of over 253 characters");
  }
  for (const claimName of volumes.map((field) => field.at('persistentVolumeClaim', 'claimName')))
    if (claimNames.has(claimName.text)) claimName.refuseValue("is the claim of one of the Pod's ephemeral volumes");
}
