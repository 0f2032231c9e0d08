import { stringify } from '../../../src/entry/yaml.js';
import { at } from '../recorded/inputs.js';
import { builtIn, custom, inline, kustomization, object, over, overlay, pod } from './inputs.js';

const TLS = 'kubernetes.io/tls';
const secret = (fields) => object('v1', 'Secret', { data: { old: 'aHVudGVyMg==' }, ...fields });
const merging = (fields) => ({ name: 'web', behavior: 'merge', literals: ['password=hunter2'], ...fields });
const secrets = (fields) => ({ secretGenerator: [merging(fields)] });
const FROZEN = { options: { immutable: true } };

/** Every way to merge into a Secret that has `base`, as the file that holds the generator, and a function for the files. */
const MERGES = {
  'a Secret of the same kustomization': ['kustomization.yaml', (base, fields) => over(secret(base), secrets(fields))],
  'a generated Secret of a base': [
    'kustomization.yaml',
    ({ type, immutable }, fields) =>
      overlay(
        kustomization({ namePrefix: 'p-', generatorOptions: { immutable }, secretGenerator: [{ name: 'web', type }] }),
        secrets(fields),
      ),
  ],
  'a component': [
    'part/kustomization.yaml',
    (base, fields) =>
      over(secret(base), { components: ['part'] }, kustomization({ kind: 'Component', ...secrets(fields) }, 'part/')),
  ],
  'a SecretGenerator': [
    'step.yaml',
    (base, fields) =>
      over(secret(base), { generators: ['step.yaml'] }, { 'step.yaml': builtIn('SecretGenerator', merging(fields)) }),
  ],
  'the last of two merges': [
    'kustomization.yaml',
    (base, fields) => overlay(over(secret(base), secrets()), secrets(fields)),
  ],
};

const resets = [
  ...Object.entries(MERGES).flatMap(([way, [file, route]]) => [
    {
      title: `a merge resets the type, for ${way}`,
      file,
      files: route({ type: TLS }),
      mends: [route({ type: TLS }, { type: TLS })],
      pick: at('type'),
      lost: 'Opaque',
      kept: TLS,
      warning:
        /resets the Secret's type from kubernetes.io\/tls to Opaque, as in kustomize; give the generator "type: k/,
    },
    {
      title: `a merge drops immutable, for ${way}`,
      file,
      files: route({ immutable: true }),
      mends: [route({ immutable: true }, FROZEN)],
      pick: at('immutable'),
      lost: undefined,
      kept: true,
      warning: /drops the Secret's "immutable: true", as in kustomize; give the generator "options: {immutable: true}"/,
    },
  ]),
  {
    title: "a merge drops a ConfigMap's immutable",
    files: over(object('v1', 'ConfigMap', { immutable: true }), { configMapGenerator: [merging()] }),
    mends: [over(object('v1', 'ConfigMap', { immutable: true }), { configMapGenerator: [merging(FROZEN)] })],
    pick: at('immutable'),
    lost: undefined,
    kept: true,
    warning: /drops the ConfigMap's "immutable: true"/,
  },
];

const GENERATED = {
  configMapGenerator: [{ name: 'settings' }],
  secretGenerator: [{ name: 'login', literals: ['user=hunter2'] }],
};
const referring = (referrer, fields, files) => over(referrer, { ...GENERATED, ...fields }, files);
const configured = (kind, referrer, path) => [
  { configurations: ['references.yaml'] },
  { 'references.yaml': `nameReference: [{kind: ${kind}, fieldSpecs: [{kind: ${referrer}, path: ${path}}]}]` },
];
/** Whether the last object holds the name of the object of a kind. */
const follows = (kind) => (objects) =>
  JSON.stringify(objects.at(-1)).includes(`"${objects.find((each) => each.kind === kind).metadata.name}"`);
const USER = pod({ volumes: [{ name: 'v', configMap: { name: 'settings' } }] });
const RENAME = [{ op: 'replace', path: '/metadata/name', value: 'other' }];
const renaming = { target: { kind: 'ConfigMap', name: 'settings' }, patch: stringify(RENAME) };
const copyingName = {
  replacements: [
    { source: { kind: 'ConfigMap' }, targets: [{ select: { kind: 'Site' }, fieldPaths: ['spec.source'] }] },
  ],
};

const references = [
  ...[
    ['ConfigMap', 'spec/configMapRef/name', custom({ configMapRef: { name: 'settings' } })],
    ['ConfigMap', 'spec/configMaps', custom({ configMaps: ['settings'] })],
    ['ConfigMap', 'spec/valuesFrom/name', custom({ valuesFrom: [{ kind: 'ConfigMap', name: 'settings' }] })],
    ['ConfigMap', 'spec/volumes/configMap/name', custom(USER.spec)],
    ['Secret', 'spec/tls/secretName', custom({ tls: { secretName: 'login' } })],
    ['Secret', 'spec/values/existingSecret', custom({ values: { existingSecret: 'login' } })],
    ['Secret', 'spec/certificateRefs/name', custom({ certificateRefs: [{ name: 'login' }] })],
    ['Secret', 'spec/servers/tls/credentialName', custom({ servers: [{ tls: { credentialName: 'login' } }] })],
    ['ConfigMap', 'spec/values/extraEnvVarsCM', custom({ values: { extraEnvVarsCM: 'settings' } })],
    ['Secret', 'spec/auth/name', custom({ auth: { name: 'login', key: 'user' } })],
    [
      'Secret',
      'metadata/annotations/t.example\\/auth-secret',
      custom({}, { annotations: { 't.example/auth-secret': 'login' } }),
    ],
    [
      'Secret',
      'spec/volumes/csi/nodePublishSecretRef/name',
      pod({ volumes: [{ csi: { nodePublishSecretRef: { name: 'login' } } }] }),
    ],
  ].map(([kind, path, referrer]) => ({
    title: ['a generated name stays in', referrer.kind, path].join(' '),
    file: 'all.yaml',
    line: kind === 'Secret' ? 'login' : 'settings',
    files: referring(referrer),
    mends: [referring(referrer, ...configured(kind, referrer.kind, path))],
    pick: follows(kind),
    warning: configured(kind, referrer.kind, path)[1]['references.yaml'],
  })),
  ...Object.entries({
    'a prefix and no hash': { namePrefix: 'p-', generatorOptions: { disableNameSuffixHash: true } },
    'a ConfigMapGenerator': {
      configMapGenerator: [],
      generators: [builtIn('ConfigMapGenerator', { name: 'settings' })],
    },
  }).map(([way, fields]) => {
    const [more, files] = configured('ConfigMap', 'Site', 'spec/configMapName');
    return {
      title: `a reference keeps its name, with ${way}`,
      files: referring(custom({ configMapName: 'settings' }), fields),
      mends: [referring(custom({ configMapName: 'settings' }), { ...fields, ...more }, files)],
      pick: follows('ConfigMap'),
      warning:
        /ConfigMap settings is renamed to \S*settings\S*, but this reference in .* is not updated, as in kustomize/,
    };
  }),
  {
    title: 'a reference keeps the name of a written ConfigMap that gets a prefix',
    files: over([object('v1', 'ConfigMap'), custom({ configMapName: 'web' }, { name: 'x' })], { namePrefix: 'p-' }),
    mends: [],
    pick: follows('ConfigMap'),
    warning: /web is renamed to p-web/,
  },
  {
    title: 'only the referrer has a namespace',
    files: overlay(over(USER, { namespace: 'shop' }), GENERATED),
    mends: [overlay(over(USER, { namespace: 'shop' }), { ...GENERATED, namespace: 'shop' })],
    file: 'base/all.yaml',
    pick: follows('ConfigMap'),
    warning: /as in kustomize; give both objects the namespace shop$/,
  },
  {
    title: 'only the generated object has a namespace',
    files: over(USER, { configMapGenerator: [{ name: 'settings', namespace: 'shop' }] }),
    mends: [over(USER, { configMapGenerator: [{ name: 'settings' }], namespace: 'shop' })],
    pick: follows('ConfigMap'),
    warning: /give both objects the namespace shop$/,
  },
  {
    title: 'a reference points into another namespace',
    files: over(custom({ secretRef: { name: 'login', namespace: 'vault' } }, { namespace: 'shop' }), {
      secretGenerator: [{ name: 'login', namespace: 'vault' }],
    }),
    mends: [
      over(custom({ secretRef: { name: 'login', namespace: 'vault' } }, { namespace: 'shop' }), {
        secretGenerator: [{ name: 'login', namespace: 'vault', options: { disableNameSuffixHash: true } }],
      }),
    ],
    pick: follows('Secret'),
    warning: /"disableNameSuffixHash", and write its final name here$/,
  },
  {
    title: 'patchesJson6902 renames a generated object',
    files: referring(USER, { patchesJson6902: [renaming] }),
    mends: [referring(USER, { patches: [renaming] })],
    pick: follows('ConfigMap'),
    warning: /settings is renamed to other-.*; rename it under "patches"/,
  },
  {
    title: 'a replacement copies a name before it gets its hash',
    files: referring(custom({ source: 'x' }), copyingName),
    mends: [
      referring(
        custom({ source: 'x' }),
        { ...copyingName, ...configured('ConfigMap', 'Site', 'spec/source')[0] },
        configured('ConfigMap', 'Site', 'spec/source')[1],
      ),
    ],
    file: 'kustomization.yaml',
    line: 'spec.source',
    pick: follows('ConfigMap'),
    warning: /path: spec\/source/,
  },
].map((each) => ({ ...each, lost: false, kept: true }));

/** A list that names a ConfigMap and a Secret called `v`. `path` is configured as a reference for each of `kinds`. */
const mixing = (configMap, { kinds = ['ConfigMap', 'Secret'], path = 'spec/valuesFrom/name', ...fields } = {}) =>
  over(
    custom({
      valuesFrom: [
        { kind: 'ConfigMap', name: configMap },
        { kind: 'Secret', name: 'v' },
      ],
    }),
    {
      configMapGenerator: [{ name: configMap }],
      secretGenerator: [{ name: 'v' }],
      configurations: ['references.yaml'],
      ...fields,
    },
    {
      'references.yaml': JSON.stringify({
        nameReference: kinds.map((kind) => ({ kind, fieldSpecs: [{ kind: 'Site', path }] })),
      }),
    },
  );
/** For each item of that list, whether the build has an object of its kind and name. */
const resolved = (objects) =>
  at('spec.valuesFrom')(objects).map(({ kind, name }) =>
    objects.some((each) => each.kind === kind && each.metadata.name === name),
  );
const UNHASHED = { secretGenerator: [{ name: 'v', options: { disableNameSuffixHash: true } }] };

const mixedKinds = [
  ...['spec/valuesFrom/name', 'spec/valuesFrom'].map((path) => ({
    title: `a Secret's item gets the hash of a ConfigMap of its name, by ${path}`,
    file: 'all.yaml',
    files: mixing('v', { path }),
    mends: [mixing('other', { path })],
    lost: [true, false],
    warning: /is to the Secret v, but gets the name of the ConfigMap v-.*; give the ConfigMap another name/,
  })),
  {
    title: 'a generated name stays in a list that has a namesake of another kind',
    files: mixing('v', { kinds: [], ...UNHASHED }),
    mends: [mixing('other', { kinds: ['ConfigMap'], ...UNHASHED })],
    lost: [false, true],
    warning: /; give the ConfigMap another name than the Secret, .*, and list under "configurations"/,
  },
].map((each) => ({ ...each, pick: resolved, kept: [true, true] }));

export const generatorLosses = [...resets, ...references, ...mixedKinds];

const typed = secret({ type: TLS, immutable: true });

export const harmlessGenerators = {
  'a merge that names the defaults': over(typed, secrets({ type: 'Opaque', options: { immutable: false } })),
  'a merge under generatorOptions': over(secret({ immutable: true }), {
    ...secrets(),
    generatorOptions: FROZEN.options,
  }),
  'a merge into a mutable, Opaque Secret': over(secret({ type: 'Opaque', immutable: false }), secrets()),
  'a generator that replaces': over(typed, secrets({ behavior: 'replace' })),
  'a merge that a later generator replaces': overlay(over(typed, secrets()), secrets({ behavior: 'replace' })),
  'a merge whose resets a patch undoes': over(typed, { ...secrets(), patches: [inline(typed)] }),
  'a merge whose type a patch confirms': over(secret({ type: TLS }), {
    ...secrets(),
    patches: [inline(secret({ type: 'Opaque' }))],
  }),
  'namesakes of two kinds that get the same new name': mixing('v', {
    namePrefix: 'p-',
    generatorOptions: { disableNameSuffixHash: true },
  }),
  'a reference that kustomize updates': referring(USER, { namePrefix: 'p-', namespace: 'shop' }),
  'a reference to an object that keeps its name': referring(custom({ configMapName: 'settings' }), {
    generatorOptions: { disableNameSuffixHash: true },
  }),
  'a reference to a namesake of the other kind': referring(
    custom({ secretRef: { name: 'settings' }, configMap: 'login' }),
  ),
  'a reference in another namespace': over(pod(USER.spec, { namespace: 'one' }), {
    configMapGenerator: [{ name: 'settings', namespace: 'two' }],
  }),
  'a reference that names another namespace': referring(custom({ secretRef: { name: 'login', namespace: 'vault' } }), {
    namespace: 'shop',
  }),
  'a reference to another object that has the old name': over(
    [object('v1', 'Secret', {}, { name: 'login' }), custom({ secretName: 'login' })],
    { resources: ['all.yaml', 'base'] },
    kustomization({ ...GENERATED, namePrefix: 'p-' }, 'base/'),
  ),
  'fields that only share the name': referring(
    custom(
      {
        name: 'login',
        backend: { kind: 'Service', name: 'login' },
        secretRef: { kind: 'Secret', group: 'vault.example', name: 'login' },
        secretStoreRef: { name: 'login' },
        secretKey: 'login',
        scm: 'settings',
        secrets: [{ name: 'login', secretName: 'other' }],
        auth: { name: 'login', key: 'absent' },
      },
      { name: 'login', labels: { secret: 'login' } },
    ),
  ),
};
