// The default `nameReference` configuration of kustomize 5.8.1: the fields that hold another object's name. Its
// omissions and mistakes are kept, since the output must match.
import { type FieldSpec, fieldSpecs } from '../resource/field-spec.js';
import { type Gvk, gvkPattern } from '../resource/resource-id.js';
import { CRON_POD, POD, under } from './field-specs.js';

/** The fields that may hold the name of an object of this group, version and kind. */
export interface NameReference extends Gvk {
  fieldSpecs: FieldSpec[];
}

const RBAC = 'rbac.authorization.k8s.io';
const ADMISSION = 'admissionregistration.k8s.io';
const BINDINGS = [`${RBAC}//RoleBinding`, `${RBAC}//ClusterRoleBinding`];

function referencesTo(kind: string, ...specs: FieldSpec[][]): NameReference {
  return { ...gvkPattern(kind), fieldSpecs: specs.flat() };
}

/** The fields of workloads and roles that name a ConfigMap or a Secret. `stem` is `configMap` or `secret`. */
function inPodsWithConfig(stem: string, others: string[]): FieldSpec[] {
  const paths = [
    ...under(['containers', 'initContainers'], [`env/valueFrom/${stem}KeyRef/name`, `envFrom/${stem}Ref/name`]),
    `volumes/projected/sources/${stem}/name`,
    ...others,
  ];
  return [
    ...fieldSpecs(['/v1/Pod'], under(['spec'], paths)),
    ...fieldSpecs(['PodTemplate'], under(['template/spec'], paths)),
    ...fieldSpecs(['Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet', 'Job'], under([POD], paths)),
    ...fieldSpecs(['CronJob'], under([CRON_POD], paths)),
    ...fieldSpecs(['Role', 'ClusterRole'], ['rules/resourceNames']),
  ];
}

function inPods(path: string): FieldSpec[] {
  return [
    ...fieldSpecs(['Pod'], [`spec/${path}`]),
    ...fieldSpecs(['StatefulSet', 'Deployment', 'ReplicationController', 'Job', 'DaemonSet'], [`${POD}/${path}`]),
    ...fieldSpecs(['CronJob'], [`${CRON_POD}/${path}`]),
  ];
}

function ingressAnnotations(...keys: string[]): FieldSpec[] {
  return fieldSpecs(
    ['Ingress'],
    under(
      ['metadata/annotations'],
      keys.map((key) => key.replace('/', '\\/')),
    ),
  );
}

export const DEFAULT_NAME_REFERENCES: NameReference[] = [
  ...['Deployment', 'ReplicationController', 'ReplicaSet', 'StatefulSet'].map((kind) =>
    referencesTo(kind, fieldSpecs(['HorizontalPodAutoscaler'], ['spec/scaleTargetRef/name'])),
  ),
  referencesTo(
    '/v1/ConfigMap',
    inPodsWithConfig('configMap', ['volumes/configMap/name']),
    fieldSpecs(['Node'], ['spec/configSource/configMap']),
    ingressAnnotations('nginx.ingress.kubernetes.io/fastcgi-params-configmap'),
  ),
  referencesTo(
    '/v1/Secret',
    inPodsWithConfig('secret', ['volumes/secret/secretName', 'imagePullSecrets/name']),
    fieldSpecs(['Ingress'], ['spec/tls/secretName']),
    ingressAnnotations(
      'ingress.kubernetes.io/auth-secret',
      'nginx.ingress.kubernetes.io/auth-secret',
      'nginx.ingress.kubernetes.io/auth-tls-secret',
    ),
    fieldSpecs(['ServiceAccount'], ['imagePullSecrets/name']),
    fieldSpecs(
      ['StorageClass'],
      under(['parameters'], ['secretName', 'adminSecretName', 'userSecretName', 'secretRef']),
    ),
    fieldSpecs(['serving.knative.dev/v1/Service'], [`${POD}/containers/env/valueFrom/secretKeyRef/name`]),
    fieldSpecs(['PersistentVolume'], ['spec/azureFile/secretName']),
  ),
  referencesTo(
    '/v1/Service',
    fieldSpecs(['apps//StatefulSet'], ['spec/serviceName']),
    fieldSpecs(['Ingress'], under(['spec/rules/http/paths/backend'], ['serviceName', 'service/name'])),
    fieldSpecs(['Ingress'], ['spec/backend/serviceName', 'spec/defaultBackend/service/name']),
    fieldSpecs(['apiregistration.k8s.io//APIService'], ['spec/service/name']),
    fieldSpecs(
      [`${ADMISSION}//ValidatingWebhookConfiguration`, `${ADMISSION}//MutatingWebhookConfiguration`],
      ['webhooks/clientConfig/service'],
    ),
  ),
  referencesTo(`${RBAC}//Role`, fieldSpecs([`${RBAC}//RoleBinding`], ['roleRef/name'])),
  referencesTo(`${RBAC}//ClusterRole`, fieldSpecs(BINDINGS, ['roleRef/name'])),
  referencesTo('/v1/ServiceAccount', fieldSpecs(BINDINGS, ['subjects']), inPods('serviceAccountName')),
  referencesTo('/v1/PersistentVolumeClaim', inPods('volumes/persistentVolumeClaim/claimName')),
  referencesTo(
    '/v1/PersistentVolume',
    fieldSpecs(['PersistentVolumeClaim'], ['spec/volumeName']),
    fieldSpecs(['ClusterRole'], ['rules/resourceNames']),
  ),
  referencesTo(
    'storage.k8s.io/v1/StorageClass',
    fieldSpecs(['PersistentVolume', 'PersistentVolumeClaim'], ['spec/storageClassName']),
    fieldSpecs(['StatefulSet'], ['spec/volumeClaimTemplates/spec/storageClassName']),
  ),
  referencesTo('scheduling.k8s.io/v1/PriorityClass', inPods('priorityClassName')),
  // IngressClass is left out: kustomize's entry has a wrong group, so it never updates `ingressClassName`.
  referencesTo(
    `${ADMISSION}//ValidatingAdmissionPolicy`,
    fieldSpecs([`${ADMISSION}//ValidatingAdmissionPolicyBinding`], ['spec/policyName']),
  ),
];
