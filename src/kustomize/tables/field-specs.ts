// The default field specs of kustomize 5.8.1 (`builtinpluginconsts`): the fields that each transformer acts on. Its
// omissions and mistakes are kept, since the output must match.
import { type FieldSpec, fieldSpecs } from '../resource/field-spec.js';

export const POD: string = 'spec/template/spec';
export const CRON_POD: string = `spec/jobTemplate/${POD}`;

/** Joins every parent with every path. */
export function under(parents: string[], paths: string[]): string[] {
  return parents.flatMap((parent) => paths.map((path) => `${parent}/${path}`));
}

const SCHEDULING_SELECTORS = under(
  [
    ...under(
      [`${POD}/affinity/podAffinity`, `${POD}/affinity/podAntiAffinity`],
      [
        'preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm',
        'requiredDuringSchedulingIgnoredDuringExecution',
      ],
    ),
    `${POD}/topologySpreadConstraints`,
  ],
  ['labelSelector/matchLabels'],
);

function templateMetadata(field: string, statefulSet: string): FieldSpec[] {
  const workloads = ['/v1/ReplicationController', 'Deployment', 'ReplicaSet', 'DaemonSet', statefulSet, 'batch//Job'];
  return [
    ...fieldSpecs([''], [`metadata/${field}`], 'create'),
    ...fieldSpecs(workloads, [`spec/template/metadata/${field}`], 'create'),
    ...fieldSpecs(
      ['batch//CronJob'],
      under(['spec/jobTemplate', 'spec/jobTemplate/spec/template'], [`metadata/${field}`]),
      'create',
    ),
  ];
}

const templateLabels = [
  ...templateMetadata('labels', 'apps//StatefulSet'),
  ...fieldSpecs(['apps//StatefulSet'], ['spec/volumeClaimTemplates[]/metadata/labels'], 'create'),
];

function containerVars(pod: string): string[] {
  return under(under([pod], ['containers', 'initContainers']), [
    'args',
    'command',
    'env/value',
    'volumeMounts/mountPath',
  ]);
}

/** The sections of a `configurations` file that are plain lists of field specs. */
export const SPEC_SECTIONS = [
  'namePrefix',
  'nameSuffix',
  'namespace',
  'commonLabels',
  'labels',
  'templateLabels',
  'commonAnnotations',
  'varReference',
  'images',
  'replicas',
] as const;

export type SpecSection = (typeof SPEC_SECTIONS)[number];

export const DEFAULT_FIELD_SPECS: Record<SpecSection, FieldSpec[]> = {
  namePrefix: fieldSpecs([''], ['metadata/name']),
  nameSuffix: fieldSpecs([''], ['metadata/name']),
  namespace: [
    ...fieldSpecs(['Namespace'], ['metadata/name'], 'create'),
    ...fieldSpecs(['apiregistration.k8s.io//APIService'], ['spec/service/namespace'], 'create'),
    ...fieldSpecs(
      ['apiextensions.k8s.io//CustomResourceDefinition'],
      ['spec/conversion/webhook/clientConfig/service/namespace'],
    ),
  ],
  commonLabels: [
    ...fieldSpecs(['/v1/Service', '/v1/ReplicationController'], ['spec/selector'], 'create'),
    ...fieldSpecs(
      ['Deployment', 'ReplicaSet', 'DaemonSet', 'apps//StatefulSet'],
      ['spec/selector/matchLabels'],
      'create',
    ),
    ...fieldSpecs(['apps//Deployment', 'apps//StatefulSet'], SCHEDULING_SELECTORS),
    ...fieldSpecs(['batch//Job', 'policy//PodDisruptionBudget'], ['spec/selector/matchLabels']),
    ...fieldSpecs(['batch//CronJob'], ['spec/jobTemplate/spec/selector/matchLabels']),
    ...fieldSpecs(
      ['networking.k8s.io//NetworkPolicy'],
      under(['spec', 'spec/ingress/from', 'spec/egress/to'], ['podSelector/matchLabels']),
    ),
    ...templateLabels,
  ],
  labels: [],
  templateLabels,
  commonAnnotations: templateMetadata('annotations', 'StatefulSet'),
  varReference: [
    ...fieldSpecs(['CronJob'], [...containerVars(CRON_POD), 'spec/jobTemplate/spec/template/volumes/nfs/server']),
    ...fieldSpecs(
      ['DaemonSet', 'Deployment', 'Job', 'ReplicaSet'],
      [...containerVars(POD), `${POD}/volumes/nfs/server`],
    ),
    ...fieldSpecs(['Deployment'], ['spec/template/metadata/annotations']),
    ...fieldSpecs(['Ingress'], ['spec/rules/host', 'spec/tls/hosts', 'spec/tls/secretName']),
    ...fieldSpecs(['Pod'], [...containerVars('spec'), 'spec/volumes/nfs/server']),
    ...fieldSpecs(['Service'], ['spec/ports/port', 'spec/ports/targetPort']),
    ...fieldSpecs(['StatefulSet'], [...containerVars(POD), 'spec/volumeClaimTemplates/spec/nfs/server']),
    ...fieldSpecs(['PersistentVolume'], ['spec/nfs/server']),
    ...fieldSpecs([''], ['metadata/labels', 'metadata/annotations']),
  ],
  images: fieldSpecs(
    [''],
    under(['spec', POD], ['containers[]/image', 'initContainers[]/image', 'volumes[]/image/reference']),
    'create',
  ),
  replicas: fieldSpecs(
    ['Deployment', 'ReplicationController', 'ReplicaSet', 'StatefulSet'],
    ['spec/replicas'],
    'create',
  ),
};
