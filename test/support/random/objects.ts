export const NAMES = ['a', 'b'];
const IMAGES = ['app', 'app:1', 'a.p:1', 'app@sha512:ab', 'reg:5000/app:1@sha256:ab', 'other'];

/** Gives the types that it can make, and `object`, which makes an object with a given id or a patch for it. */
export function objectMaker({ pick, chance, maybe, maybeEmpty, some, word, scalar, pairs, text }) {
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
    image: maybe(() => pick(IMAGES)),
    args: maybeEmpty([], () => some(word), 3),
    env: maybeEmpty([], () =>
      some(() => ({ name: pick(['A', 'B']), value: chance(5) ? '$(A):x' : scalar(), $patch: directive(isPatch) }), 3),
    ),
    envFrom: maybe(() => [{ configMapRef: { name: pick([...NAMES, 'g']) } }, { secretRef: { name: 'g' } }]),
    ports: maybeEmpty([], () => ports('containerPort', isPatch)),
  });
  const containers = (isPatch) => [
    ...new Map(some(() => container(isPatch)).map((each) => [each.name, each])).values(),
  ];
  const BODIES = {
    'apps/v1 Deployment': (isPatch) => ({
      spec: {
        replicas: maybe(() => pick(['1', '"2"', ''])),
        template: {
          metadata: maybeEmpty({}, () => ({ labels: pairs(word), annotations: maybeEmpty({}, () => pairs(scalar)) })),
          spec: {
            serviceAccountName: maybe(() => pick(NAMES)),
            nodeSelector: maybeEmpty({}, () => pairs(word)),
            tolerations: maybeEmpty([], () => [{ key: pick(['s', 't']), value: maybe(word) }], 3),
            containers: [...containers(isPatch), ...(isPatch && chance(10) ? [{ $patch: 'replace' }] : [])],
          },
        },
      },
    }),
    'v1 Service': (isPatch) => ({
      spec: { ports: ports('port', isPatch), selector: maybeEmpty({}, () => pairs(word)) },
    }),
    'v1 ConfigMap': () => ({ data: chance(8) ? {} : pairs(scalar) }),
    'v1 Secret': () => ({
      data: maybeEmpty({}, () => pairs(() => 'eA==')),
      stringData: maybeEmpty({}, () => pairs(text)),
    }),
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
        list: maybeEmpty([], () => some(() => ({ name: pick(NAMES), v: scalar() }))),
        pod: maybe(() => ({ containers: containers(isPatch) })),
        configRef: maybe(() => ({ name: pick([...NAMES, 'g']) })),
        flow: maybe(() => `{k: ${pick(['', '1', 'a:b', '~'])}}`),
        inner: maybeEmpty({}, () => ({ ...pairs(scalar), $patch: directive(isPatch) })),
      },
    }),
  };
  /** Fields that every object has, so that JSON patches and replacements can rely on them. */
  const box = () => ({
    none: pick(['{}', '{}', { k: 'x' }]),
    nothing: pick(['[]', '[]', ['x']]),
    blank: pick(['""', "''"]),
    one: pick([{ k: scalar() }, '{k: x}']),
    items: pick([[{ name: 'n', v: word() }], '[{name: n, v: 1}]']),
    word: pick(['a-b', '"a-"', "'1-2'"]),
    file: pick(['"k: x"', `'{"k": "x"}'`, '|\nk: 1\nin: {}']),
  });
  const boxPatch = () => ({
    none: maybeEmpty({}, () => pairs(scalar)),
    nothing: maybeEmpty([], () => some(word), 3),
    blank: maybe(word, 3),
    one: maybeEmpty({}, () => pairs(scalar), 3),
  });
  const object = ({ type, name, namespace }, isPatch) => ({
    apiVersion: type.split(' ')[0],
    kind: type.split(' ')[1],
    metadata: {
      name,
      namespace,
      labels: maybeEmpty({}, () => pairs(isPatch ? scalar : word), 3),
      annotations: maybeEmpty({}, () => pairs(scalar), 3),
      finalizers: maybeEmpty([], () => some(() => pick(['f', 'g', 'h'])), 6),
    },
    ...BODIES[type](isPatch),
    box: isPatch ? maybe(boxPatch, 3) : box(),
  });

  return { types: Object.keys(BODIES), object };
}
