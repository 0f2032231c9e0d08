import { join } from 'node:path';

import { root } from '../../../scripts/project.mjs';
import { stringify, stringifyAll } from '../../../src/entry/yaml.js';
import { folderWith } from '../../support/files.js';
import { ConfigMap, named, Widget } from '../../support/objects.js';
import { programIn } from '../../support/programs.js';
import { FAILS } from './inputs.js';

export const EXEC_FLAGS = ['--enable-alpha-plugins', '--enable-exec'];

export const functionConfig = (spec) =>
  named({ apiVersion: 't.example/v1', kind: 'Function' }, 'f', {
    metadata: { annotations: { 'config.kubernetes.io/function': stringify(spec) } },
    word: 'configured',
  });

/** A kustomization of the ConfigMaps a and b, with a function whose `code` edits `list`, the ResourceList. */
export function folderWithFunction({ field = 'transformers', code, exec, kustomization }) {
  const folder = folderWith({
    'kustomization.yaml': stringify({ resources: ['all.yaml'], [field]: ['f.yaml'], ...kustomization }),
    'all.yaml': stringifyAll(['a', 'b'].map((name) => named(ConfigMap, name))),
    'f.yaml': stringify(functionConfig({ exec: { path: './f.cjs', ...exec } })),
  });
  const yaml = `const yaml = require(${JSON.stringify(join(root, 'node_modules/yaml'))});`;
  const read = "const list = yaml.parse(fs.readFileSync(0, 'utf8'));";
  programIn(folder, 'f.cjs', [yaml, read, code, 'console.log(yaml.stringify(list));'].join('\n'));
  return folder;
}

const maps = (...names) => names.map((name) => named(ConfigMap, name));
const making = (object) => `list.items.push(${JSON.stringify(object)});`;
const annotated = (name, annotations) => named(ConfigMap, name, { metadata: { annotations }, data: { k: 'v' } });

/** Exec functions, each with the objects that kustomize 5.8.1 prints. */
export const functions = [
  {
    title: 'a transformer gets its configuration, arguments, variables and folder',
    code: "list.items[0].data = { all: [list.functionConfig.word, ...args, process.env.V, fs.existsSync('f.yaml')].join() };",
    exec: { args: ['x y', '--z'], envs: ['V=v'] },
    kustomize: [named(ConfigMap, 'a', { data: { all: 'configured,x y,--z,v,true' } }), ...maps('b')],
  },
  {
    title: 'a transformer drops and adds objects',
    code: `list.items.shift(); ${making(named(Widget, 'w'))}`,
    kustomize: [...maps('b'), named(Widget, 'w')],
  },
  {
    title: 'a transformer renames an object',
    code: "list.items[0].metadata.name = 'c';",
    kustomize: maps('b', 'c'),
  },
  {
    title: 'a generated object gets its hash after a transformer',
    code: "list.items.splice(0, 2); list.items[0].data.k = 'v';",
    kustomization: { configMapGenerator: [{ name: 'g', literals: ['k=old'] }] },
    kustomize: [named(ConfigMap, 'g-bdg947hgcc', { data: { k: 'v' } })],
  },
  {
    title: 'the objects of a generator are transformed',
    field: 'generators',
    code: making(named(ConfigMap, 'g')),
    kustomization: { namePrefix: 'p-' },
    kustomize: maps('p-a', 'p-b', 'p-g'),
  },
  {
    title: 'a generator asks for a hash, or to merge',
    field: 'generators',
    code:
      making(annotated('g', { 'kustomize.config.k8s.io/needs-hash': 'true' })) +
      making(annotated('a', { 'kustomize.config.k8s.io/behavior': 'merge' })),
    kustomize: ['a', 'b', 'g-bdg947hgcc'].map((name) =>
      named(ConfigMap, name, name === 'b' ? {} : { data: { k: 'v' } }),
    ),
  },
  {
    title: 'a copy of a generated object gets a hash too',
    code: "list.items = [list.items[2], structuredClone(list.items[2])]; list.items[1].metadata.name = 'h';",
    kustomization: { configMapGenerator: [{ name: 'g', literals: ['k=v'] }] },
    kustomize: ['g', 'h'].map((name) => named(ConfigMap, `${name}-bdg947hgcc`, { data: { k: 'v' } })),
  },
  {
    title: 'a transformer cannot reorder objects, and one that it renames goes last',
    code: `list.items[0].metadata.name = 'c'; list.items.unshift(${JSON.stringify(named(ConfigMap, 'd'))});`,
    kustomization: { sortOptions: { order: 'fifo' } },
    kustomize: maps('b', 'd', 'c'),
  },
  { title: 'a validator changes an object', field: 'validators', code: "list.items[0].a = 'b';", kustomize: FAILS },
  { title: 'a function exits with a fault', code: 'process.exit(3);', kustomize: FAILS },
  { title: 'a function makes two objects alike', code: "list.items[0].metadata.name = 'b';", kustomize: FAILS },
];

/** A kustomization whose function copies its input to the file `input`. */
export function folderWithRecorder(field) {
  const folder = folderWith({
    'kustomization.yaml': stringify({
      resources: ['all.yaml'],
      namePrefix: 'p-',
      configMapGenerator: [{ name: 'g', literals: ['y=1'] }],
      [field]: ['f.yaml'],
    }),
    'all.yaml': '',
    'f.yaml': stringify(functionConfig({ exec: { path: './f.cjs' } })),
  });
  programIn(
    folder,
    'f.cjs',
    "const text = fs.readFileSync(0, 'utf8'); fs.writeFileSync('input', text); console.log(text);",
  );
  return folder;
}

const HEAD = 'apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n';
const NUMBERING = `      config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/annotations-migration-resource-id: '0'
      internal.config.kubernetes.io/id: '1'
      config.k8s.io/id: '1'
`;
const configWith = (annotations) => `apiVersion: t.example/v1
  kind: Function
  metadata:
    annotations:
      config.kubernetes.io/function: |
        exec:
          path: ./f.cjs
      config.kubernetes.io/local-config: 'true'
${annotations}    name: f
  word: configured
`;

/** What kustomize 5.8.1 gives that function. */
export const functionInputs = Object.entries({
  generators: `${HEAD}- ${configWith(NUMBERING)}functionConfig:\n  ${configWith('')}`,
  transformers: `${HEAD}- apiVersion: v1
  data:
    "y": "1"
  kind: ConfigMap
  metadata:
    annotations:
      internal.config.kubernetes.io/generatorBehavior: unspecified
      internal.config.kubernetes.io/needsHashSuffix: enabled
      internal.config.kubernetes.io/prefixes: p-
      internal.config.kubernetes.io/previousKinds: ConfigMap
      internal.config.kubernetes.io/previousNames: g
      internal.config.kubernetes.io/previousNamespaces: default
      kustomize.config.k8s.io/id: |
        kind: ConfigMap
        name: p-g
        version: v1
${NUMBERING}    name: p-g
functionConfig:
  ${configWith('')}`,
});
