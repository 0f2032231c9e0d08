// A recorded case has `files`, a `pick` from the built objects, and what `kustomize` 5.8.1 gives for that pick.
// test/conformance/kustomize-recorded.test.ts holds each record to the real program.
import { stringify } from '../../../src/entry/yaml.js';

/** Stands for the result of a build that fails. */
export const FAILS = 'the build fails';

/** The files of a kustomization over one YAML text. */
export function over(text, kustomization = {}, others = {}) {
  return {
    'kustomization.yaml': stringify({ resources: ['all.yaml'], ...kustomization }),
    'all.yaml': text,
    ...others,
  };
}

/** The same, with a patch in `patch.yaml`. */
export const patched = (text, patch, target) =>
  over(text, { patches: [{ path: 'patch.yaml', target }] }, { 'patch.yaml': patch });

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

/** Puts another kustomization on top of one. */
export function under(kustomization, files) {
  return { ...inFolder('base', files), 'kustomization.yaml': stringify({ resources: ['base'], ...kustomization }) };
}

/** The files of a kustomization over one YAML text, with a component that has these fields and `others` beside it. */
export function withComponent(fields, text, others = {}) {
  const component = stringify({ apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', ...fields });
  return over(text, { components: ['part'] }, inFolder('part', { 'kustomization.yaml': component, ...others }));
}

/** Each of these puts its first argument on line 5 and after. `metadata` is more entries of a flow mapping. */
const objectOf =
  (apiVersion, kind) =>
  (body = '', metadata = '') =>
    `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  {name: x, ${metadata}}\n${body}\n`;
export const configMap = objectOf('v1', 'ConfigMap');
export const pod = objectOf('v1', 'Pod');
export const secret = objectOf('v1', 'Secret');
export const service = objectOf('v1', 'Service');
export const widget = objectOf('t.example/v1', 'Widget');

/** A Pod whose container has one list, with its items on line 9 and after. */
export const podWith = (field, ...items) =>
  pod(`spec:\n  containers:\n  - name: c\n    ${field}:\n${items.map((item) => `    - ${item}`).join('\n')}`);

/** A patch that only adds a label. */
export const labelling = (object) => object('', 'labels: {l: v}');

/** A JSON patch that only adds a field. */
export const ADD_FIELD = '- {op: add, path: /a, value: b}';

/** A replacement that copies the ConfigMap's `data.value` to a field, which it creates if need be. */
export const copyTo = (kind, fieldPath) => ({
  source: { kind: 'ConfigMap', fieldPath: 'data.value' },
  targets: [{ select: { kind }, fieldPaths: [fieldPath], options: { create: true } }],
});

/** Picks a path from the last object. */
export const at = (path) => (objects) => path.split('.').reduce((value, key) => value?.[key], objects.at(-1));
