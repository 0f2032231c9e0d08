// Random kustomizations, as the text that a person would write, so that spelling and layout vary too.
import fc from 'fast-check';

/** YAML for a tree whose leaves are already YAML. A leaf's later lines are indented to suit. */
function render(value, margin = '') {
  if (typeof value === 'string') return value === '' ? '' : ` ${value.replace(/\n(?=.)/g, `\n${margin}  `)}`;
  const entries = Array.isArray(value)
    ? value.map((item) => ['-', item])
    : Object.entries(value).map(([key, item]) => [`${key}:`, item]);
  const lines = entries
    .filter(([, item]) => item !== undefined)
    .map(([lead, item]) => `\n${margin}${lead}${render(item, `${margin}  `)}`);
  return lines.length > 0 ? lines.join('') : Array.isArray(value) ? ' []' : ' {}';
}

const documents = (list) => list.map((each) => `${render(each).trimStart()}\n`).join('---\n');
const block = (value) => `|${render(value)}`;
const quoted = JSON.stringify;

const WORDS = ['x', 'y', 'web', 'a b', '"1"', "'true'", '"x"', '$(V)', 'p$(V)$$', 'on', '"null"', 'é'];
const AWKWARD = [
  ...'1 2 1.0 1.50 0755 0x1F 1e3 1000000 1_0 true False yes ~ null 12:30 2001-01-01 2001-01-01T10:00:00.50Z 9007199254740993'.split(
    ' ',
  ),
  '',
  '""',
  '"a\\tb"',
  '"a\\Nb"',
  '"<&>"',
  "'it''s'",
  '!!str 5',
  '"😀"',
  `${'long words '.repeat(9)}end`,
  '|\none\ntwo',
  '|-\none',
  '>\none\ntwo\n\nthree',
  '>\np\n  q\nr',
  '>-\np\n  q',
];
const NAMES = ['a', 'b'];

/** Makes one set of files. `random` gives whole numbers below its argument. */
function generate(random) {
  const pick = (list) => list[random(list.length)];
  const chance = (oneIn) => random(oneIn) === 0;
  const maybe = (make, oneIn = 2) => (chance(oneIn) ? make() : undefined);
  const some = (make, most = 2) => Array.from({ length: 1 + random(most) }, make);
  const word = () => pick(WORDS);
  const scalar = () => pick(chance(2) ? WORDS : AWKWARD);
  const pairs = (make) => Object.fromEntries(some(() => [pick(['k', 'l', 'm']), make()]));
  const text = () => quoted(pick(['x', '1', 'true', 'yes', 'a b', '']));
  const directive = (isPatch) => (isPatch ? maybe(() => pick(['delete', 'replace']), 8) : undefined);

  const ports = (key, isPatch) =>
    some(
      () => ({
        [key]: pick(['53', '80', '81']),
        protocol: maybe(() => pick(['TCP', 'UDP'])),
        name: maybe(() => pick(['p', 'q'])),
        $patch: directive(isPatch),
      }),
      3,
    );
  const container = (isPatch) => ({
    name: pick(['c', 'd', 'e']),
    $patch: directive(isPatch),
    image: maybe(() => pick(['app', 'app:1', 'reg:5000/app:1@sha256:ab', 'other'])),
    args: maybe(() => some(word), 3),
    env: maybe(() =>
      some(() => ({ name: pick(['A', 'B']), value: chance(5) ? '$(A):x' : scalar(), $patch: directive(isPatch) }), 3),
    ),
    envFrom: maybe(() => [{ configMapRef: { name: pick([...NAMES, 'g']) } }, { secretRef: { name: 'g' } }]),
    ports: maybe(() => ports('containerPort', isPatch)),
  });
  const containers = (isPatch) => [
    ...new Map(some(() => container(isPatch)).map((each) => [each.name, each])).values(),
  ];
  const BODIES = {
    'apps/v1 Deployment': (isPatch) => ({
      spec: {
        replicas: maybe(() => pick(['1', '"2"', ''])),
        template: {
          metadata: maybe(() => ({ labels: pairs(word), annotations: maybe(() => pairs(scalar)) })),
          spec: {
            serviceAccountName: maybe(() => pick(NAMES)),
            containers: [...containers(isPatch), ...(isPatch && chance(10) ? [{ $patch: 'replace' }] : [])],
          },
        },
      },
    }),
    'v1 Service': (isPatch) => ({ spec: { ports: ports('port', isPatch), selector: maybe(() => pairs(word)) } }),
    'v1 ConfigMap': () => ({ data: pairs(scalar) }),
    'v1 ServiceAccount': () => ({}),
    'rbac.authorization.k8s.io/v1 RoleBinding': () => ({
      subjects: some(() => ({
        kind: 'ServiceAccount',
        name: pick([...NAMES, 'default']),
        namespace: maybe(() => pick(['default', 'n1'])),
      })),
    }),
    't.example/v1 Widget': (isPatch) => ({
      spec: {
        ...pairs(scalar),
        list: maybe(() => some(() => ({ name: word(), v: scalar() }))),
        flow: maybe(() => `{k: ${pick(['', '1', 'a:b', '~'])}}`),
        inner: maybe(() => ({ ...pairs(scalar), $patch: directive(isPatch) })),
      },
    }),
  };
  const object = ({ type, name, namespace }, isPatch) => ({
    apiVersion: type.split(' ')[0],
    kind: type.split(' ')[1],
    metadata: {
      name,
      namespace,
      labels: maybe(() => pairs(isPatch ? scalar : word), 3),
      annotations: maybe(() => pairs(scalar), 3),
      finalizers: maybe(() => some(() => pick(['f', 'g', 'h'])), 6),
    },
    ...BODIES[type](isPatch),
  });

  const namespace = maybe(() => 'n1', 4);
  const all = [
    ...new Map(
      some(() => ({ type: pick(Object.keys(BODIES)), name: pick(NAMES), namespace }), 6).map((id) => [
        id.type + id.name,
        id,
      ]),
    ).values(),
  ];
  const ids = [{ type: 'apps/v1 Deployment', name: 'main', namespace }, ...all];
  const target = ({ type, name }) => ({ kind: type.split(' ')[1], name: maybe(() => name) });
  const operation = () => ({
    op: pick(['add', 'add', 'replace']),
    path: pick(['/extra', '/metadata/annotations/k', '/metadata/extra']),
    value: scalar(),
  });
  const patch = () => {
    const id = chance(2) ? ids[0] : pick(ids);
    if (chance(4)) return { target: target(id), patch: block(some(operation)) };
    return { target: maybe(() => target(id)), patch: block(object(id, true)) };
  };
  const generator = (behavior) => ({
    name: 'g',
    namespace,
    behavior,
    literals: Object.entries(pairs(() => pick(['1', 'x', '"q"', 'a=b', '', 'é<', 'z'.repeat(60), 'a\nb']))).map(
      (pair) => quoted(pair.join('=')),
    ),
    files: maybe(() => ['file.txt'], 4),
    envs: maybe(() => ['vars.env'], 4),
    options: maybe(() => ({ disableNameSuffixHash: maybe(() => 'true'), labels: maybe(() => pairs(text)) }), 4),
  });
  const replacement = () => ({
    source: {
      kind: 'Deployment',
      name: 'main',
      fieldPath: pick(['metadata.name', 'metadata.name', 'spec.template.spec.containers.0.name', 'number', 'real']),
    },
    targets: [
      {
        select: target(pick(ids)),
        fieldPaths: [
          pick(['metadata.labels.k', 'metadata.annotations.k', 'data.k', 'spec.k', 'made.[name=n].v', 'made2.0']),
        ],
        options: { create: 'true', delimiter: maybe(() => "'-'", 4), index: maybe(() => pick(['-1', '0', '3']), 4) },
      },
    ],
  });
  const transformers = () => ({
    namespace: maybe(() => pick(['n1', 'n2']), 3),
    namePrefix: maybe(() => 'p-', 3),
    nameSuffix: maybe(() => '-s', 4),
    labels: maybe(
      () => [{ pairs: pairs(text), includeSelectors: maybe(() => 'true'), includeTemplates: maybe(() => 'true') }],
      4,
    ),
    commonAnnotations: maybe(() => pairs(text), 4),
    patches: maybe(() => some(patch)),
    patchesStrategicMerge: maybe(() => [block(object(pick(ids), true))], 6),
    images: maybe(
      () => [
        {
          name: pick(['app', 'reg:5000/app', 'a.p']),
          newName: maybe(() => 'new'),
          newTag: maybe(() => '"2"'),
          digest: maybe(() => 'sha256:cd', 4),
        },
      ],
      4,
    ),
    replicas: maybe(() => [{ name: 'main', count: '3' }], 5),
    replacements: maybe(() => some(replacement), 4),
  });

  const objects = ids.map((id) => object(id, false));
  Object.assign(objects[0], { number: pick(['5', '1000000', '"7"']), real: pick(['1.50', 'true', 'yes']) });
  const generates = chance(2);
  const files = {
    'base/all.yaml': documents(
      chance(8) ? [{ apiVersion: 'v1', kind: pick(['List', 'ThingList']), items: objects }] : objects,
    ),
    'base/kustomization.yaml': documents([
      {
        resources: ['all.yaml'],
        ...(generates && { configMapGenerator: [generator()], secretGenerator: [generator()] }),
        vars: maybe(
          () => [
            {
              name: 'V',
              objref: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'main' },
              fieldref: maybe(() => ({ fieldPath: pick(['number', 'real']) })),
            },
          ],
          6,
        ),
        ...transformers(),
      },
    ]),
    'part/kustomization.yaml': documents([
      { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', ...transformers() },
    ]),
    'top/kustomization.yaml': documents([
      {
        resources: ['../base'],
        components: maybe(() => ['../part'], 3),
        ...(generates &&
          chance(2) && { [pick(['configMapGenerator', 'secretGenerator'])]: [generator(pick(['merge', 'replace']))] }),
        ...transformers(),
        sortOptions: maybe(() => ({ order: 'fifo' }), 6),
        buildMetadata: maybe(() => [pick(['originAnnotations', 'transformerAnnotations'])], 10),
      },
    ]),
  };
  for (const folder of ['base', 'top']) {
    files[`${folder}/file.txt`] = pick(['one\ntwo\n', 'no end', ' lead\r\n', '\ttab \n', '\n\nlate\n\n']);
    files[`${folder}/vars.env`] = '# note\n  E="q" # not a note\r\nBARE\n';
  }
  return files;
}

/** The files of a build whose root is `top`. */
export const randomKustomization = fc
  .noBias(fc.infiniteStream(fc.noBias(fc.nat())))
  .map((numbers) => generate((bound) => numbers.next().value % bound));
