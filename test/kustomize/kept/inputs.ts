// A case of a kept loss has `files` whose build gives one `warning`, or none. `pick` takes a value from the built
// objects, which is `lost` for those files. `mends` are the same files after each piece of the warning's advice, for
// which the value is `kept`. test/conformance/kustomize-kept.test.ts holds each case to kustomize itself.
import { stringify } from '../../../src/entry/yaml.js';

export const kustomization = (fields, folder = '') => ({ [`${folder}kustomization.yaml`]: stringify(fields) });

export const object = (apiVersion, kind, fields = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'web', ...metadata },
  ...fields,
});
export const pod = (spec, metadata) => object('v1', 'Pod', { spec }, metadata);
export const custom = (spec, metadata) => object('t.example/v1', 'Site', { spec }, metadata);

/** A kustomization over some objects. */
export const over = (objects, fields = {}, files = {}) => ({
  ...kustomization({ resources: ['all.yaml'], ...fields }),
  'all.yaml': [objects]
    .flat()
    .map((each) => stringify(each))
    .join('---\n'),
  ...files,
});

/** An overlay with `fields` over a base that has `files`. */
export const overlay = (files, fields) => ({
  ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`base/${path}`, text])),
  ...kustomization({ resources: ['base'], ...fields }),
});

/** An item of `patches`: a strategic merge patch, or for a list, a JSON patch of the objects named web. */
export const inline = (patch) => ({
  patch: stringify(patch),
  ...(Array.isArray(patch) && { target: { name: 'web' } }),
});
export const patched = (base, ...patches) => over(base, { patches: patches.map(inline) });

export const builtIn = (kind, fields) => stringify(object('builtin', kind, fields));

/** Every way to give a strategic merge patch, as the file that holds its text, and a function that makes the files. */
export const ROUTES = {
  'a file under patches': ['patch.yaml', (base, patch) => withFile(base, patch, { patches: [{ path: 'patch.yaml' }] })],
  'an inline patch': ['kustomization.yaml', patched],
  'a patch with a target': [
    'patch.yaml',
    (base, patch) => withFile(base, patch, { patches: [{ path: 'patch.yaml', target: { name: 'w.*' } }] }),
  ],
  'a file under patchesStrategicMerge': [
    'patch.yaml',
    (base, patch) => withFile(base, patch, { patchesStrategicMerge: ['patch.yaml'] }),
  ],
  'inline patchesStrategicMerge': [
    'kustomization.yaml',
    (base, patch) => over(base, { patchesStrategicMerge: [stringify(patch)] }),
  ],
  'a PatchTransformer': [
    'step.yaml',
    (base, patch) =>
      over(base, { transformers: ['step.yaml'] }, { 'step.yaml': builtIn('PatchTransformer', inline(patch)) }),
  ],
  'a PatchStrategicMergeTransformer': [
    'patch.yaml',
    (base, patch) =>
      withFile(base, patch, { transformers: [builtIn('PatchStrategicMergeTransformer', { paths: ['patch.yaml'] })] }),
  ],
  'a component': [
    'part/kustomization.yaml',
    (base, patch) =>
      over(base, { components: ['part'] }, kustomization({ kind: 'Component', patches: [inline(patch)] }, 'part/')),
  ],
  'a base whose overlay has a JSON patch and a prefix': [
    'base/kustomization.yaml',
    (base, patch) =>
      overlay(patched(base, patch), { namePrefix: 'p-', patches: [inline([{ op: 'add', path: '/a', value: 1 }])] }),
  ],
  'a base that is included twice': [
    'base/kustomization.yaml',
    (base, patch) => ({
      ...overlay(patched(base, patch), { resources: ['one', 'two'] }),
      ...kustomization({ resources: ['../base'], namespace: 'one' }, 'one/'),
      ...kustomization({ resources: ['../base'], namespace: 'two' }, 'two/'),
    }),
  ],
};

function withFile(base, patch, fields) {
  return over(base, fields, { 'patch.yaml': stringify(patch) });
}

const template = (spec) => ({ template: { spec } });

/** For each kind that has a Pod's spec: the path of that spec, and a function that makes the object. */
export const WORKLOADS = {
  PodTemplate: ['template.spec', (spec) => object('v1', 'PodTemplate', template(spec))],
  CronJob: [
    'spec.jobTemplate.spec.template.spec',
    (spec) => object('batch/v1', 'CronJob', { spec: { jobTemplate: { spec: template(spec) } } }),
  ],
  ...Object.fromEntries(
    [
      ['v1', 'ReplicationController'],
      ['batch/v1', 'Job'],
      ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) => ['apps/v1', kind]),
    ].map(([apiVersion, kind]) => [
      kind,
      ['spec.template.spec', (spec) => object(apiVersion, kind, { spec: template(spec) })],
    ]),
  ),
};
