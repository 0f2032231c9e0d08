import { stringify } from '../../../src/entry/yaml.js';
import { at, configMap, copyTo, FAILS, over, pod, secret, under, widget, withComponent } from './inputs.js';
import { definition, list, named, openapi, POD_DEFINITIONS, ref, schemaFile } from './schemas.js';

const builtin = (kind, fields) => stringify({ apiVersion: 'builtin', kind, metadata: { name: 'x' }, ...fields });

const withStringData = secret('stringData: {host: db, port: "1"}');
const merging = { behavior: 'merge', literals: ['port=2'] };
const secretGenerator = [{ name: 'x', ...merging }];
const stringData = [
  ['a secretGenerator', (text) => over(text, { secretGenerator })],
  ['an overlay', (text) => under({ secretGenerator }, over(text))],
  ['a component', (text) => withComponent({ secretGenerator }, text)],
  ['a built-in SecretGenerator', (text) => over(text, { generators: [builtin('SecretGenerator', merging)] })],
].map(([route, filesOver]) => ({
  title: `stringData under the merge of ${route as string}`,
  difference: 'mergedStringData',
  files: filesOver(withStringData),
  pick: ([{ data, stringData: plain }]) => ({
    ...Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)])),
    ...plain,
  }),
  kustomize: { port: '2' },
  keelson: { host: 'db', port: '2' },
  warning: /kustomization\.yaml:\d+: this merge keeps the Secret's stringData \(host\);/,
  mended: filesOver(secret(`data: {host: ${btoa('db')}}`)),
}));

const TWO = 'spec: {containers: [{name: a, image: one}, {name: b, image: two}]}';
const ARGS = 'spec: {containers: [{name: a, args: [x]}]}';
const WHOLE = 'spec: {containers: [{name: a, image: one, args: [x]}, {name: b, image: two}]}';
const unrelated = schemaFile({ Widget: definition('t.example/v1 Widget') });
const patching = (patch) => ({ patches: [{ patch }] });
const mergeKeys = [
  ['the kustomization', (patch, schema) => over(pod(TWO), { openapi, ...patching(pod(patch)) }, schema)],
  ['a base', (patch, schema) => under(patching(pod(patch)), over(pod(TWO), { openapi }, schema))],
  [
    'an overlay, over a base that patches',
    (patch, schema) => ({ ...under({ openapi }, over(pod(TWO), patching(pod(patch)))), ...schema }),
  ],
  ['a component', (patch, schema) => withComponent({ openapi, ...patching(pod(patch)) }, pod(TWO), schema)],
  [
    'a kustomization with patchesStrategicMerge',
    (patch, schema) => over(pod(TWO), { openapi, patchesStrategicMerge: [pod(patch)] }, schema),
  ],
  [
    'a kustomization with a PatchTransformer',
    (patch, schema) =>
      over(pod(TWO), { openapi, transformers: [builtin('PatchTransformer', { patch: pod(patch) })] }, schema),
  ],
].map(([route, filesWith], index) => ({
  title: `a Pod's containers, under the openapi field of ${route as string}`,
  files: filesWith(ARGS, unrelated),
  mended: index % 2 === 0 ? filesWith(ARGS, schemaFile(POD_DEFINITIONS)) : filesWith(WHOLE, unrelated),
}));
const describing = (object, definitions, patch) =>
  over(object(TWO), { openapi, ...patching(object(patch)) }, schemaFile(definitions));
const partial = [
  [
    'a Pod whose definition names no strategy',
    pod,
    { Pod: definition('v1 Pod', { spec: { properties: { containers: list() } } }) },
  ],
  [
    'a Pod whose definition merges another list',
    pod,
    { Pod: definition('v1 Pod', { spec: { properties: { tolerations: named('key') } } }) },
  ],
  [
    'a custom kind that refers to a built-in definition',
    widget,
    { Widget: definition('t.example/v1 Widget', { spec: ref('io.k8s.api.core.v1.PodSpec') }) },
  ],
].map(([what, object, definitions]) => ({
  title: `the containers of ${what as string}`,
  files: describing(object, definitions, ARGS),
  mended: describing(object, definitions, WHOLE),
}));
const erasedRules = [...mergeKeys, ...partial].map((each) => ({
  ...each,
  difference: 'builtInMergeKeys',
  pick: at('spec.containers'),
  kustomize: [{ name: 'a', args: ['x'] }],
  keelson: [
    { name: 'a', image: 'one', args: ['x'] },
    { name: 'b', image: 'two' },
  ],
  warning: /kustomization\.yaml:\d+: this list is merged by name,/,
}));

const SHA512 = `sha512:${'cd'.repeat(64)}`;
const running = (...images) =>
  pod(`spec:\n  containers:\n${images.map((image, index) => `  - {name: c${index}, image: "${image}"}`).join('\n')}`);
const fieldSpecs = [{ path: 'spec/containers[]/image' }];
const images = [
  {
    what: 'a tagSuffix',
    difference: 'tagSuffix',
    held: ['shop:1'],
    entry: { name: 'shop', tagSuffix: '-debug' },
    mend: { name: 'shop', newTag: '1-debug' },
    kustomize: ['shop:1-debug-debug'],
    keelson: ['shop:1-debug'],
    warning: /:\d+: this tagSuffix is added once;/,
  },
  {
    what: 'a dot in a name',
    difference: 'imageDot',
    held: ['shop.api:1', 'shop-api:1'],
    entry: { name: 'shop.api', newTag: '2' },
    mend: { name: 'shop\\.api', newTag: '2' },
    kustomize: ['shop.api:2', 'shop-api:2'],
    keelson: ['shop.api:2', 'shop-api:1'],
    warning: /also change the image at \S*all\.yaml:8;.* write the name as 'shop\\\.api'$/,
  },
  {
    what: 'a sha512 digest',
    difference: 'imageDigest',
    held: [`r.test/shop:1@${SHA512}`, 'r.test/shop:1', 'r.test/shop-api:1'],
    entry: { name: 'r.test/shop', newName: 'mirror' },
    mend: { name: 'r\\.test/shop([:@][^/]*)?', newName: 'mirror' },
    kustomize: [`r.test/shop:1@${SHA512}`, 'mirror:1', 'r.test/shop-api:1'],
    keelson: [`mirror:1@${SHA512}`, 'mirror:1', 'r.test/shop-api:1'],
    warning: /matches the image at \S*all\.yaml:7,.* write the name as 'r\\\.test\/shop\(\[:@\]\[\^\/\]\*\)\?'$/,
  },
].flatMap(({ what, held, entry, mend, ...expected }) =>
  [
    ['images', (image) => over(running(...held), { images: [image] })],
    ["a component's images", (image) => withComponent({ images: [image] }, running(...held))],
    [
      'an ImageTagTransformer',
      (imageTag) =>
        over(running(...held), { transformers: [builtin('ImageTagTransformer', { imageTag, fieldSpecs })] }),
    ],
  ].map(([route, filesWith]) => ({
    title: `${what}, in ${route as string}`,
    files: filesWith(entry),
    mended: filesWith(mend),
    pick: ([{ spec }]) => spec.containers.map(({ image }) => image),
    ...expected,
  })),
);

const { targets } = copyTo('Widget', 'spec.made');
const copying = (value, body, kustomization) =>
  over(`${configMap(`data: {value: ${value}}`)}---\n${widget(body)}`, kustomization);
const fromField = { replacements: [copyTo('Widget', 'spec.made')] };
const split = { kind: 'ConfigMap', fieldPath: 'data.value', options: { delimiter: ':', index: 1 } };
const emptyStrings = [
  ...[
    ['a field', '""', fromField],
    ['a sourceValue', 'x', { replacements: [{ sourceValue: '', targets }] }],
    ['a part of a field', '"a:"', { replacements: [{ source: split, targets }] }],
    ['a field, in a ReplacementTransformer', '""', { transformers: [builtin('ReplacementTransformer', fromField)] }],
  ].map(([route, value, kustomization]) => ({
    title: `an empty string that is created from ${route as string}`,
    files: copying(value, '', kustomization),
    mended: copying(value, 'spec:\n  made: ""', kustomization),
  })),
  {
    title: 'an empty string that is created below a JSON patch',
    files: under(
      { patches: [{ target: { kind: 'Widget' }, patch: '- {op: add, path: /a, value: b}' }] },
      copying('""', '', fromField),
    ),
    mended: copying('""', 'spec:\n  made: ""', fromField),
  },
  {
    title: 'an empty string that is created inside a text',
    files: copying('""', 'spec: "a: b"', fromField),
    mended: copying('""', `spec: 'a: b\n\n  made: ""'`, fromField),
    pick: at('spec'),
    kustomize: 'a: b\nmade:',
    keelson: 'a: b\nmade: ""',
  },
].map((each) => ({
  difference: 'createdEmptyString',
  pick: at('spec.made'),
  kustomize: null,
  keelson: '',
  warning: /kustomization\.yaml:\d+: this replacement creates an empty string;/,
  ...each,
}));

const allowList = (body) => `{apiVersion: t.example/v1, kind: AllowList, metadata: {name: x}, ${body}}`;
const moveBack = { target: { kind: 'AllowList' }, patch: '- {op: move, from: /entries, path: /items}' };
const namedLists = [
  ['that has no items', (field, patches) => over(allowList(`${field}: []`), { patches }), [], []],
  ['whose items are no objects', (field, patches) => over(allowList(`${field}: [a]`), { patches }), FAILS, ['a']],
  [
    'whose items are a mapping',
    (field, patches) => over(allowList(`${field}: {a: b}`), { patches }),
    FAILS,
    { a: 'b' },
  ],
  [
    'inside a List',
    (field, patches) => over(`{apiVersion: v1, kind: List, items: [${allowList(`${field}: []`)}]}`, { patches }),
    [],
    [],
  ],
  [
    'as a patch',
    (field, patches) => over(allowList('a: b'), { patches: [{ patch: allowList(`${field}: [a]`) }, ...patches] }),
    FAILS,
    ['a'],
  ],
].map(([what, filesWith, kustomize, items]) => ({
  title: `a named AllowList ${what as string}`,
  difference: 'namedList',
  files: filesWith('items', []),
  mended: filesWith('entries', [moveBack]),
  pick: (objects) => objects.map((object) => object.items),
  kustomize,
  keelson: [items],
  warning: /\.yaml:\d+: the AllowList x is one object, since it has a name;/,
}));

/**
 * The differences whose warning says how to mend the input. `keelson` is the result by default. `mended` follows the
 * warning's advice, and gives that result in both tools.
 */
export const corrections = [...stringData, ...erasedRules, ...images, ...emptyStrings, ...namedLists];

const namedWrapper =
  '{apiVersion: v1, kind: ConfigMapList, metadata: {name: all}, items: [{kind: ConfigMap, metadata: {name: x}}]}';
const firstImage = at('spec.containers.0.image');
const replacing = { 'x-kubernetes-patch-strategy': 'replace' };

/** Inputs that are close to a correction or a loss, for which kustomize's result is right. */
export const nearMisses = [
  {
    title: 'a finalizer that a patch sets again after the merge of a generator',
    files: over(configMap('', 'finalizers: [a]'), {
      configMapGenerator: [{ name: 'x', behavior: 'merge' }],
      ...patching(configMap('', 'finalizers: [a]')),
    }),
    pick: at('metadata.finalizers'),
    kustomize: ['a'],
  },
  {
    title: 'a merge that sets every key of stringData',
    files: over(secret('stringData: {port: "1"}'), { secretGenerator }),
    pick: at('stringData'),
    kustomize: undefined,
  },
  {
    title: 'stringData under a merge that an overlay replaces',
    files: under({ secretGenerator: [{ name: 'x', behavior: 'replace' }] }, over(withStringData, { secretGenerator })),
    pick: at('stringData'),
    kustomize: undefined,
  },
  {
    title: 'a list that an openapi document says to replace',
    files: describing(
      pod,
      { Pod: definition('v1 Pod', { spec: { properties: { containers: list(replacing) } } }) },
      ARGS,
    ),
    pick: at('spec.containers'),
    kustomize: [{ name: 'a', args: ['x'] }],
  },
  {
    title: 'a list that a patch does not name, under an openapi document',
    files: over(pod('spec: {containers: [{name: a}, {name: a}]}'), { openapi, ...patching(pod('a: b')) }, unrelated),
    pick: at('spec.containers.length'),
    kustomize: 2,
  },
  {
    title: "a base's tagSuffix under an overlay's newTag",
    files: under(
      { images: [{ name: 'shop', newTag: '2' }] },
      over(running('shop:1'), { images: [{ name: 'shop', tagSuffix: '-debug' }] }),
    ),
    pick: firstImage,
    kustomize: 'shop:2',
  },
  {
    title: 'a tagSuffix with a newName',
    files: over(running('shop:1'), { images: [{ name: 'shop', newName: 'store', tagSuffix: '-debug' }] }),
    pick: firstImage,
    kustomize: 'store:1-debug',
  },
  {
    title: 'a dot in a name that is a pattern',
    files: over(running('shop-api:1'), { images: [{ name: 'shop.(api|web)', newTag: '2' }] }),
    pick: firstImage,
    kustomize: 'shop-api:2',
  },
  {
    title: 'an image that a dot matches, and that has a later entry of its own',
    files: over(running('shop-api:1'), {
      images: [
        { name: 'shop.api', newTag: '2' },
        { name: 'shop-api', newTag: '3' },
      ],
    }),
    pick: firstImage,
    kustomize: 'shop-api:3',
  },
  {
    title: 'an empty string that is created in braces',
    files: copying('""', 'spec: {a: b}', fromField),
    pick: at('spec.made'),
    kustomize: '',
  },
  {
    title: 'an empty string that is created as an annotation',
    files: copying('""', '', { replacements: [copyTo('Widget', 'metadata.annotations.made')] }),
    pick: at('metadata.annotations.made'),
    kustomize: '',
  },
  ...[
    ['a List', namedWrapper.replace('ConfigMapList', 'List')],
    ["a built-in kind's list", namedWrapper],
  ].map(([what, text]) => ({
    title: `${what} with a name`,
    files: over(text),
    pick: at('kind'),
    kustomize: 'ConfigMap',
  })),
];
