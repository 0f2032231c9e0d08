// The files that `configurations` and `openapi` name.
import { definition, list, named, ref } from '../../kustomize/recorded/schemas.js';
import { documents } from './render.js';

/** For each section, paths that the defaults have, and paths that they lack. A plus marks `create: true`. */
const PATHS = {
  namePrefix: ['metadata/name', 'box/word'],
  nameSuffix: ['metadata/name', 'box/word', 'box/suffixed+'],
  namespace: ['metadata/namespace+', 'box/namespace+', 'box/blank'],
  commonLabels: ['metadata/labels+', 'spec/selector+', 'box/none', 'spec/template/metadata/labels+'],
  labels: ['metadata/labels+', 'box/none', 'box/labels+'],
  templateLabels: ['metadata/labels+', 'spec/template/metadata/labels+', 'box/one'],
  commonAnnotations: ['metadata/annotations+', 'box/one', 'box/notes+'],
  varReference: ['metadata/annotations', 'metadata/labels', 'box/items/v', 'data'],
  images: [
    'spec/template/spec/containers[]/image+',
    'spec/template/spec/containers/image',
    'spec/pod/containers/image',
  ],
  replicas: ['spec/replicas+', 'box/replicas+'],
};
const KINDS = [
  {},
  { kind: 'Widget' },
  { kind: 'Deployment' },
  { kind: 'ConfigMap' },
  { group: 'apps' },
  { group: 't.example', version: 'v1', kind: 'Widget' },
];
const REFERENCES = ['spec/configRef/name', 'spec/configRef', 'spec/template/spec/containers/envFrom/configMapRef/name'];

export function randomFieldSpecs({ pick, maybe, some }) {
  const spec = (path) => ({
    ...pick(KINDS),
    path: path.replace('+', ''),
    create: path.endsWith('+') ? 'true' : undefined,
  });
  const sections = Object.entries(PATHS).map(([name, paths]) => [name, maybe(() => some(() => spec(pick(paths))), 3)]);
  const reference = () => ({
    kind: pick(['ConfigMap', 'Secret']),
    version: maybe(() => 'v1'),
    fieldSpecs: some(() => spec(pick(REFERENCES))),
  });
  return documents([{ ...Object.fromEntries(sections), nameReference: maybe(() => some(reference)) ?? [] }]);
}

const core = (name) => `io.k8s.api.core.v1.${name}`;
const OBJECT_META = 'io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta';

/** A document that defines a custom kind, and may define some of the built-in types again. */
export function randomOpenApi({ pick, maybe }) {
  const having = (properties) => ({ type: 'object', properties });
  const containers = () =>
    pick([
      named('name'),
      named('name', ref(core('Container'))),
      list(),
      list({ 'x-kubernetes-patch-strategy': 'replace' }),
    ]);
  const podSpec = () => having({ containers: containers(), tolerations: maybe(() => named('key')) });
  const template = () => having({ spec: pick([ref(core('PodSpec')), podSpec()]) });
  const definitions = {
    Widget: definition('t.example/v1 Widget', {
      metadata: maybe(() => ref(OBJECT_META)),
      spec: having({ list: pick([named('name'), list()]), pod: pick([ref(core('PodSpec')), podSpec()]) }),
    }),
    [pick(['io.k8s.api.apps.v1.Deployment', 'Deployment'])]: maybe(
      () =>
        definition('apps/v1 Deployment', {
          spec: having({ template: pick([ref(core('PodTemplateSpec')), template()]) }),
        }),
      3,
    ),
    [core('PodTemplateSpec')]: maybe(template, 4),
    [core('PodSpec')]: maybe(podSpec, 3),
    [core('Container')]: maybe(() => having({ env: named('name') }), 4),
    [core('ServiceSpec')]: maybe(() => having({ ports: named('port') }), 4),
  };
  const get = { 'x-kubernetes-group-version-kind': { group: 't.example', version: 'v1', kind: 'Widget' } };
  const route = `/apis/t.example/v1/${pick(['namespaces/{namespace}/', '']) as string}widgets`;
  return JSON.stringify({ definitions, paths: maybe(() => ({ [route]: { get } }), 3) });
}
