import { stringify } from '../../../src/entry/yaml.js';
import { at } from '../recorded/inputs.js';
import { builtIn, custom, inline, kustomization, object, over, overlay, pod } from './inputs.js';

const SOURCE = object('v1', 'Secret', { stringData: { value: 'hunter2' } }, { name: 'source' });
const variables = (...names) => ({ env: names.map((name) => ({ name, value: 'old' })) });
const BOTH = [SOURCE, custom(variables('DB_HOST', 'AUDIT_DB_HOST'))];
const copy = (fieldPaths, target) => ({
  source: { kind: 'Secret', fieldPath: 'stringData.value' },
  targets: [{ select: { name: 'web.*' }, fieldPaths: [fieldPaths].flat(), ...target }],
});
const valueOf = (name) => `spec.env.[name=${name}].value`;
const replacing = (objects, ...replacements) => over(objects, { replacements });
const values = (objects) => at('spec.env')(objects).map(({ value }) => value);
const CREATE = { options: { create: true } };

const ROUTES = {
  'an inline replacement': ['kustomization.yaml', (replacement) => replacing(BOTH, replacement)],
  'a file of replacements': [
    'copy.yaml',
    (replacement) => over(BOTH, { replacements: [{ path: 'copy.yaml' }] }, { 'copy.yaml': stringify([replacement]) }),
  ],
  'a sourceValue': ['kustomization.yaml', ({ targets }) => replacing(BOTH, { sourceValue: 'hunter2', targets })],
  'a ReplacementTransformer': [
    'step.yaml',
    (replacement) =>
      over(
        BOTH,
        { transformers: ['step.yaml'] },
        { 'step.yaml': builtIn('ReplacementTransformer', { replacements: [replacement] }) },
      ),
  ],
  'a component': [
    'part/kustomization.yaml',
    (replacement) =>
      over(BOTH, { components: ['part'] }, kustomization({ kind: 'Component', replacements: [replacement] }, 'part/')),
  ],
  'a base under a JSON patch': [
    'base/kustomization.yaml',
    (replacement) =>
      overlay(replacing(BOTH, replacement), { patches: [inline([{ op: 'add', path: '/a', value: 1 }])] }),
  ],
};

/** A case in which `path` has `filter`, and the warning advises `advice` for it. */
function filtering(title, objects, path, filter, advice, rest) {
  return {
    title,
    files: replacing(objects, copy(path(filter))),
    mends: [replacing(objects, copy(path(advice)))],
    warning: `=${advice}]`,
    ...rest,
  };
}

const embedded = object('v1', 'Secret', { stringData: { file: stringify(variables('DB_HOST', 'hunter2_DB_HOST')) } });
const inText = (name) => `stringData.file.env.[name=${name}].value`;
const fromSource = (replacement) => ({ ...replacement, source: { ...replacement.source, name: 'source' } });
const lacking = [...BOTH, custom(variables('AUDIT_DB_HOST'), { name: 'web2' })];

export const replacementLosses = [
  ...Object.entries(ROUTES).map(([way, [file, route]]) => ({
    title: `a filter hits a longer name, in ${way}`,
    file,
    line: 'name=DB_HOST',
    files: route(copy(valueOf('DB_HOST'))),
    mends: [route(copy(valueOf('^DB_HOST$')))],
    pick: values,
    lost: ['hunter2', 'hunter2'],
    kept: ['hunter2', 'old'],
    warning:
      /\[name=DB_HOST\] is read as a pattern.* AUDIT_DB_HOST of .*, as in kustomize; write \[name=\^DB_HOST\$\]$/,
  })),
  filtering(
    'a filter hits a longer name of a container',
    [SOURCE, pod({ containers: ['app', 'app-proxy'].map((name) => ({ name, ...variables('A') })) })],
    (name) => `spec.containers.[name=${name}].env.[name=A].value`,
    'app',
    '^app$',
    { pick: at('spec.containers.1.env.0.value'), lost: 'hunter2', kept: 'old' },
  ),
  filtering(
    'a filter hits a longer number',
    [SOURCE, custom({ ports: [80, 8080].map((port) => ({ port, name: 'old' })) })],
    (port) => `spec.ports.[port=${port}].name`,
    '80',
    '^80$',
    { pick: at('spec.ports.1.name'), lost: 'hunter2', kept: 'old' },
  ),
  filtering(
    'a filter hits a longer item of a list of scalars',
    [SOURCE, custom({ args: ['--user', '--user-file'] })],
    (text) => `spec.args.[=${text}]`,
    '--user',
    '^--user$',
    { pick: at('spec.args'), lost: ['hunter2', 'hunter2'], kept: ['hunter2', '--user-file'] },
  ),
  filtering(
    'a dot in a filter hits another character',
    [SOURCE, custom(variables('a.b', 'a-b'))],
    valueOf,
    'a.b',
    '^a[.]b$',
    {
      pick: values,
      lost: ['hunter2', 'hunter2'],
      kept: ['hunter2', 'old'],
    },
  ),
  {
    title: 'a filter hits a longer name among names in quotes',
    ...Object.fromEntries(
      [
        ['files', 'DB_HOST'],
        ['mends', '^[[:punct:]]?DB_HOST[[:punct:]]?$'],
      ].map(([key, name]) => {
        const files = replacing(BOTH, copy(valueOf(name)));
        files['all.yaml'] = files['all.yaml'].replace(/\w*DB_HOST/g, '"$&"');
        return [key, key === 'mends' ? [files] : files];
      }),
    ),
    pick: values,
    lost: ['hunter2', 'hunter2'],
    kept: ['hunter2', 'old'],
    warning: 'write [name=^[[:punct:]]?DB_HOST[[:punct:]]?$]',
  },
  {
    title: "a filter hits a longer name inside a Secret's text",
    files: replacing([SOURCE, embedded], fromSource(copy(inText('DB_HOST')))),
    mends: [replacing([SOURCE, embedded], fromSource(copy(inText('^DB_HOST$'))))],
    pick: (objects) => at('stringData.file')(objects).includes('old'),
    lost: false,
    kept: true,
    warning: /also writes to another item of v1 Secret web/,
  },
  {
    title: 'a filter hits a longer name in an object that lacks the item',
    files: replacing(lacking, copy(valueOf('DB_HOST'))),
    mends: [replacing(lacking, copy(valueOf('^DB_HOST$'), { reject: [{ name: 'web2' }] }))],
    pick: values,
    lost: ['hunter2'],
    kept: ['old'],
    warning: /, and reject the objects that lack it$/,
  },
  {
    title: 'a filter hits a longer name, and so does not create its item',
    files: replacing([SOURCE, custom(variables('AUDIT_DB_HOST'))], copy(valueOf('DB_HOST'), CREATE)),
    mends: [
      over([SOURCE, custom(variables('AUDIT_DB_HOST'))], {
        patches: [inline([{ op: 'add', path: '/spec/env/-', value: { name: 'DB_HOST' } }])],
        replacements: [copy(valueOf('^DB_HOST$'), CREATE)],
      }),
    ],
    pick: values,
    lost: ['hunter2'],
    kept: ['old', 'hunter2'],
    warning: /, and first add the item with a patch/,
  },
  {
    title: 'a filter equals no name, and hits a longer one',
    files: replacing(BOTH, copy(valueOf('AUDIT_DB'))),
    mends: ['AUDIT_DB_HOST', '.*AUDIT_DB.*'].map((name) => replacing(BOTH, copy(valueOf(name)))),
    pick: values,
    lost: ['old', 'hunter2'],
    kept: ['old', 'hunter2'],
    warning: /no item matches \[name=AUDIT_DB\] exactly.* writes to AUDIT_DB_HOST of .*\[name=\.\*AUDIT_DB\.\*\]/,
  },
];

const setting = (sourceValue, path) => ({ sourceValue, targets: copy(path).targets });

export const harmlessReplacements = {
  'a filter that matches one item': replacing(BOTH, copy(valueOf('AUDIT_DB_HOST'))),
  'a filter that is written as a pattern': replacing(BOTH, copy(valueOf('.*DB_HOST'))),
  'a filter that picks a flag by what comes before its value': replacing(
    [SOURCE, custom({ args: ['--user=old'] })],
    copy('spec.args.[=--user]', { options: { delimiter: '=', index: 1 } }),
  ),
  'a longer name that has the value already': replacing(BOTH, setting('old', valueOf('DB_HOST'))),
  'a longer name that an earlier path names': replacing(BOTH, copy([valueOf('AUDIT_DB_HOST'), valueOf('DB_HOST')])),
  'a longer name that a later path names': replacing(
    BOTH,
    setting('a', [valueOf('DB_HOST'), valueOf('AUDIT_DB_HOST')]),
  ),
  'a longer name that a later replacement sets': replacing(
    BOTH,
    copy(valueOf('DB_HOST')),
    setting('a', 'spec.env.1.value'),
  ),
  'a longer name in a text that a later replacement sets': replacing(
    [SOURCE, embedded],
    setting('a', inText('DB_HOST')),
    setting('b', inText('hunter2_DB_HOST')),
  ),
  'a longer name that an overlay sets': overlay(replacing(BOTH, copy(valueOf('DB_HOST'))), {
    patches: [inline([{ op: 'replace', path: '/spec/env/1/value', value: 'a' }])],
  }),
  "a source's filter, which is exact": replacing([SOURCE, custom(variables('AUDIT_DB_HOST', 'DB_HOST'))], {
    source: { kind: 'Site', fieldPath: valueOf('DB_HOST') },
    targets: [{ select: { kind: 'Secret' }, fieldPaths: ['stringData.value'] }],
  }),
};
