import { embeddedLosses } from './embedded.js';
import { at, configMap, labelling, over, patched, pod, podWith, service, widget } from './inputs.js';

/** Data that keelson loses as kustomize does, with or without `bugCompatible`. Each loss has a `warning`. */
export const losses = [
  ...embeddedLosses,
  ...[
    ['namePrefix', 'p-', { path: 'metadata/name' }, 'metadata.name', 'x'],
    ['commonLabels', { a: 'b' }, { path: 'metadata/labels', create: true }, 'metadata.labels', undefined],
  ].map(([section, value, spec, path, kustomize]) => ({
    title: `${section as string}, where a field spec for another kind displaces the default,`,
    files: over(
      widget(),
      { [section]: value, configurations: ['specs.yaml'] },
      { 'specs.yaml': JSON.stringify({ [section]: [{ kind: 'Queue', ...spec }] }) },
    ),
    pick: at(path),
    kustomize,
    warning: /^specs\.yaml:1\b.*displaces the default for metadata.* of a Widget, as in kustomize; remove it/,
  })),
  {
    title: 'a finalizer under the merge of a generator',
    files: over(configMap('', 'finalizers: [t.example/keep]'), {
      configMapGenerator: [{ name: 'x', behavior: 'merge' }],
    }),
    pick: at('metadata.finalizers'),
    kustomize: undefined,
    warning:
      /^kustomization\.yaml:2\b.*drops the ConfigMap's metadata\.finalizers, as in kustomize; set that list in a patch/,
  },
  {
    title: 'a valueless key of a custom kind',
    files: patched(widget('spec:\n  selfSigned:\n  kept: null'), labelling(widget)),
    pick: at('spec'),
    kustomize: { kept: null },
    warning: /^all\.yaml:6\b.*removes "selfSigned".*as in kustomize; write null to keep it/,
  },
  {
    title: 'an env entry that a namesake hides',
    files: patched(podWith('env', '{name: A, value: one}', '{name: A, value: two}'), labelling(pod)),
    pick: at('spec.containers.0.env'),
    kustomize: [{ name: 'A', value: 'two' }],
    warning: /^all\.yaml:10\b.*share a "name".*as in kustomize/,
  },
  {
    title: 'a Service port that a namesake hides, in a list where some have no protocol,',
    files: patched(
      service('spec:\n  ports: [{name: a, port: 80}, {name: b, port: 80}, {port: 53, protocol: UDP}]'),
      labelling(service),
    ),
    pick: at('spec.ports'),
    kustomize: [
      { name: 'b', port: 80 },
      { port: 53, protocol: 'UDP' },
    ],
    warning: /^all\.yaml:6\b.*share a "port".*as in kustomize/,
  },
  {
    title: 'a mount that shares its path',
    files: patched(podWith('volumeMounts', '{name: a, mountPath: /m}', '{name: b, mountPath: /m}'), labelling(pod)),
    pick: at('spec.containers.0.volumeMounts'),
    kustomize: [{ name: 'b', mountPath: '/m' }],
    warning: /^all\.yaml:10\b.*share a "mountPath".*as in kustomize/,
  },
  ...[
    { held: '{containerPort: 80, protocol: TCP}', added: '{name: web}', kustomize: [] },
    {
      held: '{containerPort: 80, protocol: TCP}',
      added: '{protocol: TCP}',
      kustomize: [{ containerPort: 80, protocol: 'TCP' }],
    },
    { held: '{containerPort: 80}', added: '{name: web}', kustomize: [{ containerPort: 80 }] },
    { held: '{containerPort: 80}', added: '{protocol: UDP}', kustomize: [{ protocol: 'UDP' }, { containerPort: 80 }] },
  ].map(({ held, added, kustomize }) => ({
    title: `the intent of a port patch with no number, ${added} over ${held},`,
    files: patched(podWith('ports', held), podWith('ports', added)),
    pick: at('spec.containers.0.ports'),
    kustomize,
    warning: /^patch\.yaml:9\b.*has no "containerPort".*as in kustomize/,
  })),
  {
    title: 'a port patch that asks to replace one port',
    files: patched(
      podWith('ports', '{name: web, containerPort: 80, protocol: TCP}'),
      podWith('ports', '{name: http, containerPort: 80, protocol: TCP, $patch: replace}'),
    ),
    pick: at('spec.containers.0.ports'),
    kustomize: [{ name: 'web', containerPort: 80, protocol: 'TCP' }],
    warning: /^patch\.yaml:9\b.*is ignored.*as in kustomize/,
  },
  ...['{b: c}', '[b]'].map((value) => ({
    title: `${value} as an annotation`,
    files: over(configMap('', `annotations: {a: ${value}}`)),
    pick: at('metadata.annotations'),
    kustomize: { a: '' },
    warning: /^all\.yaml:4\b.*annotation a is not text.*as in kustomize/,
  })),
];
