import { embeddedQuirks } from './embedded.js';
import {
  ADD_FIELD,
  at,
  configMap,
  copyTo,
  FAILS,
  labelling,
  over,
  patched,
  pod,
  podWith,
  service,
  under,
  widget,
} from './inputs.js';

const source = (value) => `${configMap(`data: {value: ${value}}`)}---\n`;
const labelAndSelector = ([{ metadata, spec }]) => [metadata.labels.app, spec.selector.app];
const relabel = { patches: [{ patch: service('', 'labels: {app: new}') }] };
const createdPort = over(source('"8080"') + widget(), { replacements: [copyTo('Widget', 'port')] });
const portVar = { name: 'PORT', objref: { apiVersion: 't.example/v1', kind: 'Widget', name: 'x' } };
const env = at('spec.containers.0.env');
const heldEnv = podWith('env', '{name: A}', '{name: B}');
const origin = (objects) => objects.map(({ metadata }) => metadata.annotations?.['config.kubernetes.io/origin']);

/** A Pod whose argument is a var that reads its annotation `num: 1`. `kustomization` adds further fields. */
const annotationAsVar = (kustomization) =>
  over(pod('spec: {containers: [{name: c, args: [$(N)]}]}', 'annotations: {num: 1}'), {
    vars: [
      {
        name: 'N',
        objref: { apiVersion: 'v1', kind: 'Pod', name: 'x' },
        fieldref: { fieldPath: 'metadata.annotations.num' },
      },
    ],
    ...kustomization,
  });

/** Surprising behaviour of kustomize that keelson reproduces with no warning, with or without `bugCompatible`. */
export const quirks = [
  ...embeddedQuirks,
  {
    title: "a line of an env file loses Unicode's white space at its start, which a byte order mark is not",
    files: over('', { configMapGenerator: [{ name: 'g', envs: ['e'] }] }, { e: '\ufeffA=1\n\x85B=2\n\ufeffC=3' }),
    pick: at('data'),
    kustomize: { A: '1', B: '2', '\ufeffC': '3' },
  },
  {
    title: 'a label whose key is a number in quotes can be set again',
    files: over(configMap('', 'labels: {"80": a}'), { labels: [{ pairs: { 80: 'b' } }] }),
    pick: at('metadata.labels'),
    kustomize: { 80: 'b' },
  },
  ...['/metadata', '/metadata/name', '/kind'].map((path) => ({
    title: `a patch cannot remove ${path}`,
    files: patched(configMap(), `- {op: remove, path: ${path}}`, { name: 'x' }),
    pick: at('kind'),
    kustomize: FAILS,
  })),
  {
    title: 'a label from commonLabels is one node, so a patch to it reaches the selector',
    files: under(relabel, over(service('spec: {}'), { commonLabels: { app: 'old' } })),
    pick: labelAndSelector,
    kustomize: ['new', 'new'],
  },
  {
    title: 'a label that was there before commonLabels stays a node of its own',
    files: under(relabel, over(service('spec: {}', 'labels: {app: own}'), { commonLabels: { app: 'old' } })),
    pick: labelAndSelector,
    kustomize: ['new', 'old'],
  },
  {
    title: 'a JSON patch parts the places that shared a label',
    files: under(
      { patches: [{ target: { name: 'x' }, patch: ADD_FIELD }, ...relabel.patches] },
      over(service('spec: {}'), { commonLabels: { app: 'old' } }),
    ),
    pick: labelAndSelector,
    kustomize: ['new', 'old'],
  },
  {
    title: 'a field that a replacement creates has no type, and prints as a number',
    files: createdPort,
    pick: at('port'),
    kustomize: 8080,
  },
  {
    title: 'a later strategic merge patch puts quotes around that field',
    files: under({ patches: [{ patch: labelling(widget) }] }, createdPort),
    pick: at('port'),
    kustomize: '8080',
  },
  {
    title: 'a field with no type is a string to vars, which expand it',
    files: over(`${source('$(PORT)') + widget('port: 80')}---\n${pod('spec: {containers: [{name: c}]}')}`, {
      replacements: [copyTo('Pod', 'spec.containers.0.args.0')],
      vars: [{ ...portVar, fieldref: { fieldPath: 'port' } }],
    }),
    pick: (objects) => objects.find(({ kind }) => kind === 'Pod').spec.containers[0].args,
    kustomize: [80],
  },
  {
    title: 'a number with no type may be an argument in a build with vars, and becomes a string',
    files: over(`${source('"8080"') + widget()}---\n${pod('spec: {containers: [{name: c, command: [$(PORT)]}]}')}`, {
      replacements: [copyTo('Pod', 'spec.containers.0.args.0')],
      vars: [portVar],
    }),
    pick: (objects) => objects.find(({ kind }) => kind === 'Pod').spec.containers[0].args,
    kustomize: ['8080'],
  },
  {
    title: 'annotations end as their source text, and labels keep their type',
    files: over(widget('', 'annotations: {a: 1.10, b: True, c: 0x1F}, labels: {a: 1.10}')),
    pick: at('metadata'),
    kustomize: { name: 'x', annotations: { a: '1.10', b: 'True', c: '0x1F' }, labels: { a: 1.1 } },
  },
  {
    title: 'a JSON patch reads an annotation as a number first',
    files: patched(widget('', 'annotations: {a: 1.10, c: 0x1F}'), ADD_FIELD, { name: 'x' }),
    pick: at('metadata.annotations'),
    kustomize: { a: '1.1', c: '31' },
  },
  {
    title: 'an annotation is still a number when vars read it',
    files: annotationAsVar({}),
    pick: at('spec.containers.0.args'),
    kustomize: [1],
  },
  {
    title: 'with buildMetadata, a transformer has made it a string by then',
    files: annotationAsVar({ buildMetadata: ['originAnnotations'], namespace: 'shop' }),
    pick: at('spec.containers.0.args'),
    kustomize: ['1'],
  },
  {
    title: 'a patch with a target makes its own labels strings',
    files: patched(widget(), widget('', 'labels: {a: 1}'), { name: 'x' }),
    pick: at('metadata.labels'),
    kustomize: { a: '1' },
  },
  {
    title: 'a patch with no target leaves its labels as they are',
    files: patched(widget(), widget('', 'labels: {a: 1}')),
    pick: at('metadata.labels'),
    kustomize: { a: 1 },
  },
  ...[
    [['$patch: replace', '{name: C}'], [{ name: 'C' }]],
    [['{name: C}', '$patch: replace'], [{ name: 'C' }]],
    [['$patch: delete', '{name: C}'], undefined],
    [
      ['$patch: merge', '{name: C}'],
      [{ name: 'C' }, { name: 'A' }, { name: 'B' }],
    ],
    [
      ['{name: A, $patch: delete}', '{name: C}'],
      [{ name: 'C' }, { name: 'B' }],
    ],
  ].map(([items, kustomize]) => ({
    title: `a list patched with ${JSON.stringify(items)}`,
    files: patched(heldEnv, podWith('env', ...items)),
    pick: env,
    kustomize,
  })),
  {
    title: 'an empty string that a patch puts in place of a plain word stays a string',
    files: patched(widget('text: word'), widget('text: ""')),
    pick: at('text'),
    kustomize: '',
  },
  {
    title: 'a valueless key between braces is an empty string',
    files: over(widget('spec: {a: }')),
    pick: at('spec'),
    kustomize: { a: '' },
  },
  ...[
    ['[{"op": "add", "path": "/a", "value": "b"}]', 'b'],
    ['[{op: add, path: /a, value: b}]', FAILS],
    [' [{op: add, path: /a, value: b}]', 'b'],
  ].map(([patch, kustomize]) => ({
    title: `a patch file is JSON if its first character is a bracket: "${patch}"`,
    files: patched(widget(), patch, { name: 'x' }),
    pick: at('a'),
    kustomize,
  })),
  ...Object.entries({ patches: FAILS, patchesJson6902: 'b' }).map(([field, kustomize]) => ({
    title: `the text of a patch is trimmed before that check only under patches: ${field}`,
    files: over(widget(), { [field]: [{ target: { name: 'x' }, patch: ' [{op: add, path: /a, value: b}]' }] }),
    pick: at('a'),
    kustomize,
  })),
  {
    title: 'an origin outlasts a transformer',
    files: under(
      { buildMetadata: ['originAnnotations'], namePrefix: 'a-' },
      patched(widget(), ADD_FIELD, { name: 'x' }),
    ),
    pick: origin,
    kustomize: ['path: base/all.yaml\n'],
  },
  {
    title: 'a transformer that replaces the annotations becomes the origin',
    files: under(
      { buildMetadata: ['originAnnotations'] },
      patched(widget(), widget('', 'annotations: {$patch: replace, a: b}')),
    ),
    pick: origin,
    kustomize: [
      'configuredIn: base/kustomization.yaml\nconfiguredBy:\n  apiVersion: builtin\n  kind: PatchTransformer\n',
    ],
  },
];
