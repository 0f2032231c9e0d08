// The chart's one template is in the files, so a stand-in for helm can render it as well as helm does.
import { stringify } from '../../../src/entry/yaml.js';
import { at } from '../recorded/inputs.js';
import { builtIn, custom, inline, kustomization, object, overlay, pod } from './inputs.js';

const RELEASE = { namespace: '{{ .Release.Namespace }}' };
const ENTRY = { name: 'mini', releaseName: 'r' };
const chartOf = (...objects) => ({
  'charts/mini/Chart.yaml': 'apiVersion: v2\nname: mini\nversion: 0.1.0\n',
  'charts/mini/values.yaml': '{}',
  'charts/mini/templates/all.yaml': objects.map((each) => stringify(each)).join('---\n'),
});
const inflating = (objects, fields, entry) => ({
  ...chartOf(...[objects].flat()),
  ...kustomization({ helmCharts: [{ ...ENTRY, ...entry }], ...fields }),
});
const SHOP = { namespace: 'shop' };
const PLACING = { patches: [inline([{ op: 'add', path: '/metadata/namespace', value: 'shop' }])] };
const moving = (fields) => ({
  transformers: [builtIn('NamespaceTransformer', { metadata: { name: 'n', ...SHOP }, ...fields })],
});
const generating = (entry) => ({
  ...chartOf(pod({}, RELEASE)),
  ...kustomization({ ...SHOP, generators: [builtIn('HelmChartInflationGenerator', { ...ENTRY, ...entry })] }),
});
const crd = (scope) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
    spec: { group: 't.example', names: { kind: 'Site' }, scope },
  });

export const chartLosses = [
  {
    title: "a chart's objects name no namespace",
    files: inflating([object('v1', 'ConfigMap'), pod({})], SHOP),
    mends: [inflating(pod({}, RELEASE), SHOP), inflating(pod({}), { ...SHOP, ...PLACING })],
    line: 'namespace: shop',
    lost: undefined,
    warning:
      /namespace shop does not reach ConfigMap web, Pod web, from the chart at kustomization.yaml:2, as in kustomize; write "namespace: {{ .Release.Namespace }}" in its templates, or add/,
  },
  {
    title: "a base's chart names no namespace",
    files: overlay(inflating(pod({})), SHOP),
    mends: [overlay(inflating(pod({}, RELEASE)), SHOP), overlay(inflating(pod({})), PLACING)],
    lost: undefined,
    warning: /does not reach Pod web, from the chart at base\//,
  },
  {
    title: "a chart keeps its base's namespace",
    files: overlay(inflating(pod({}, RELEASE), { namespace: 'dev' }), SHOP),
    mends: [
      overlay(inflating(pod({}, RELEASE), { namespace: 'dev' }, SHOP), SHOP),
      overlay(inflating(pod({}, RELEASE), { namespace: 'dev' }), { ...SHOP, ...PLACING }),
    ],
    lost: 'dev',
    warning: /; give the chart's entry "namespace: shop", or add \/metadata\/namespace with a JSON patch$/,
  },
  {
    title: 'a NamespaceTransformer skips a chart',
    files: inflating(pod({}, RELEASE), moving()),
    mends: [inflating(pod({}, RELEASE), moving(), SHOP)],
    lost: 'default',
    warning: /give the chart's entry "namespace: shop"/,
  },
  {
    title: 'a HelmChartInflationGenerator is not given the namespace',
    files: generating(),
    mends: [generating(SHOP)],
    lost: 'default',
    warning: /give the chart's entry "namespace: shop"/,
  },
  {
    title: "a chart's custom object names no namespace",
    files: inflating([crd('Namespaced'), custom({})], SHOP),
    mends: [inflating([crd('Namespaced'), custom({}, RELEASE)], SHOP)],
    lost: undefined,
    warning: /does not reach Site web,/,
  },
].map((each) => ({ ...each, file: 'kustomization.yaml', pick: at('metadata.namespace'), kept: 'shop' }));

export const harmlessCharts = {
  'a chart with no namespace over it': inflating(pod({})),
  'a template that chooses its namespace': inflating(pod({}, { namespace: 'kube-system' }), SHOP),
  'a chart whose entry names a namespace of its own': inflating(pod({}, RELEASE), SHOP, { namespace: 'own' }),
  'a NamespaceTransformer that leaves a set namespace alone': inflating(pod({}, RELEASE), moving({ unsetOnly: true })),
  "a chart's cluster-scoped objects": inflating(
    [
      object('rbac.authorization.k8s.io/v1', 'ClusterRole'),
      object('admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy'),
      object('flowcontrol.apiserver.k8s.io/v1', 'FlowSchema'),
      object('cert-manager.io/v1', 'ClusterIssuer'),
      object('gateway.networking.k8s.io/v1', 'GatewayClass'),
      crd('Cluster'),
      custom({}),
    ],
    SHOP,
  ),
};
