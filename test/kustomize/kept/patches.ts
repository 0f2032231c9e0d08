import { stringify } from '../../../src/entry/yaml.js';
import { at } from '../recorded/inputs.js';
import { custom, inline, object, over, overlay, patched, pod, ROUTES, WORKLOADS } from './inputs.js';

const named = (...names) => names.map((name) => ({ name }));
const namesAt = (path) => (objects) => at(path)(objects).map(({ name }) => name);
const init = (...names) => ({ initContainers: named(...names) });
const env = (...items) => ({ containers: [{ name: 'app', env: items }] });
const spread = (...items) => ({ topologySpreadConstraints: items });
const HOST = { name: 'HOST', value: 'db' };
const URL = { name: 'URL', value: 'pg://$(HOST)' };
const ZONE = { topologyKey: 'zone', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' };
const TLS = { name: 'tls', port: 443, protocol: 'HTTPS' };
const DELETION = { ...pod(undefined), $patch: 'delete' };

/** One loss for each row about patches. `base`, `patch` and `mend` are a Pod's spec, or with `make` another kind's. */
const rows = [
  {
    title: 'an init container moves ahead',
    base: init('backup', 'migrate'),
    patch: init('migrate'),
    mend: init('backup', 'migrate'),
    pick: (spec) => namesAt(`${spec}.initContainers`),
    lost: ['migrate', 'backup'],
    kept: ['backup', 'migrate'],
    line: 'name: migrate',
    warning: /makes the init container migrate run before backup, as in kustomize; list every .*"- name: backup"/,
  },
  {
    title: 'a variable moves ahead of one that it names',
    base: env(HOST, URL),
    patch: env(URL),
    mend: env({ name: 'HOST' }, URL),
    pick: (spec) => at(`${spec}.containers.0.env`),
    lost: [URL, HOST],
    kept: [HOST, URL],
    line: 'name: URL',
    warning:
      /puts URL ahead of HOST, so its \$\(HOST\) will not be expanded, as in kustomize; add "- name: HOST" above/,
  },
  {
    title: 'an item without the second merge key is ignored',
    base: spread(ZONE),
    patch: spread({ topologyKey: 'zone', maxSkew: 3 }),
    mend: spread({ ...ZONE, maxSkew: 3 }),
    pick: (spec) => at(`${spec}.topologySpreadConstraints.0.maxSkew`),
    lost: 1,
    kept: 3,
    line: 'maxSkew: 3',
    warning: /is ignored, since it has no "whenUnsatisfiable", as in kustomize; give it/,
  },
  {
    title: '$setElementOrder is left',
    base: { containers: named('a', 'b') },
    patch: { '$setElementOrder/containers': named('b', 'a') },
    mend: { containers: named('b', 'a') },
    pick: (spec) => at(spec),
    lost: { '$setElementOrder/containers': named('b', 'a'), containers: named('a', 'b') },
    kept: { containers: named('b', 'a') },
    line: '$setElementOrder',
    warning: /\$setElementOrder is not carried out but left in the output, as in kustomize; remove it/,
  },
  {
    title: "a custom kind's item loses a field",
    make: custom,
    base: { listeners: [TLS] },
    patch: { listeners: [{ name: 'tls', port: 8443 }] },
    mend: { listeners: [{ ...TLS, port: 8443 }] },
    pick: (spec) => at(`${spec}.listeners.0.protocol`),
    lost: undefined,
    kept: 'HTTPS',
    line: 'name: tls',
    warning: /replaces the whole list, so tls loses its protocol, as in kustomize; repeat/,
  },
];

function caseOf({ title, base, patch, mend, pick, ...rest }, way, [file, route], [spec, make]) {
  return {
    ...rest,
    title: `${title}, in ${way}`,
    file,
    files: route(make(base), make(patch)),
    mends: [route(make(base), make(mend))],
    pick: pick(spec),
  };
}

const move = (path, from, to) => [{ op: 'move', from: `${path}/${from}`, path: `${path}/${to}` }];
const rules = (...items) => custom({ rules: items });
const claims = (spec) =>
  object('apps/v1', 'StatefulSet', { spec: { volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }] } });
const rollout = (spec) => object('t.example/v1', 'Site', { spec });
const mergedByName = { type: 'array', 'x-kubernetes-patch-strategy': 'merge', 'x-kubernetes-patch-merge-key': 'name' };
const withSchema = (base, patch) =>
  over(
    base,
    { openapi: { path: 'schema.json' }, patches: [inline(patch)] },
    {
      'schema.json': JSON.stringify({
        definitions: {
          Site: {
            type: 'object',
            'x-kubernetes-group-version-kind': [{ group: 't.example', version: 'v1', kind: 'Site' }],
            properties: {
              spec: { type: 'object', properties: { initContainers: { ...mergedByName, items: { type: 'object' } } } },
            },
          },
        },
      }),
    },
  );

export const patchLosses = [
  ...rows.flatMap((row) => [
    ...Object.entries(ROUTES).map(([way, route]) => caseOf(row, way, route, ['spec', row.make ?? pod])),
    ...Object.entries(row.make ? {} : WORKLOADS).map(([kind, workload]) =>
      caseOf(row, `a ${kind}`, ROUTES['a file under patches'], workload),
    ),
  ]),
  {
    title: 'a patch lists the init containers the other way round',
    files: patched(pod(init('a', 'b')), pod(init('b', 'a'))),
    mends: [patched(pod(init('a', 'b')), move('/spec/initContainers', 1, 0))],
    pick: namesAt('spec.initContainers'),
    lost: ['b', 'a'],
    kept: ['b', 'a'],
    warning: /b run before a.*or reorder them with a JSON patch/,
  },
  {
    title: 'two patches move an init container, and the last is to be mended',
    files: overlay(patched(pod(init('a', 'b')), pod(init('b'))), { patches: [inline(pod(init('new', 'b')))] }),
    mends: [overlay(patched(pod(init('a', 'b')), pod(init('b'))), { patches: [inline(pod(init('new', 'a', 'b')))] })],
    file: 'kustomization.yaml',
    pick: namesAt('spec.initContainers'),
    lost: ['new', 'b', 'a'],
    kept: ['new', 'a', 'b'],
    warning: /b run before a/,
  },
  {
    title: 'an init container of a kind with a custom schema moves ahead',
    files: withSchema(rollout(init('a', 'b')), rollout(init('b'))),
    mends: [withSchema(rollout(init('a', 'b')), rollout(init('a', 'b')))],
    pick: namesAt('spec.initContainers'),
    lost: ['b', 'a'],
    kept: ['a', 'b'],
    warning: /b run before a/,
  },
  {
    title: 'a new variable goes ahead of two that it names',
    files: patched(pod(env(HOST, { name: 'PORT' })), pod(env({ name: 'URL', value: '$(HOST):$(PORT)' }))),
    mends: [
      patched(
        pod(env(HOST, { name: 'PORT' })),
        pod(env(...named('HOST', 'PORT'), { ...URL, value: '$(HOST):$(PORT)' })),
      ),
    ],
    pick: namesAt('spec.containers.0.env'),
    lost: ['URL', 'HOST', 'PORT'],
    kept: ['HOST', 'PORT', 'URL'],
    warning: /puts URL ahead of HOST and PORT.*add "- name: HOST" and "- name: PORT"/,
  },
  {
    title: 'two patches name a variable, and the last is to be mended',
    files: overlay(patched(pod(env(HOST, URL)), pod(env(URL))), { patches: [inline(pod(env(URL)))] }),
    mends: [overlay(patched(pod(env(HOST, URL)), pod(env(URL))), { patches: [inline(pod(env(HOST, URL)))] })],
    file: 'kustomization.yaml',
    pick: namesAt('spec.containers.0.env'),
    lost: ['URL', 'HOST'],
    kept: ['HOST', 'URL'],
    warning: /puts URL ahead of HOST/,
  },
  {
    title: 'a deletion without the second merge key is ignored',
    files: patched(pod(spread(ZONE)), pod(spread({ topologyKey: 'zone', $patch: 'delete' }))),
    mends: [patched(pod(spread(ZONE)), pod(spread({ ...ZONE, $patch: 'delete' })))],
    pick: at('spec.topologySpreadConstraints'),
    lost: [ZONE],
    kept: [],
    warning: /is ignored, since it has no "whenUnsatisfiable"/,
  },
  {
    title: "an item is ignored if the object's lacks the second merge key",
    files: patched(pod(spread({ topologyKey: 'zone', maxSkew: 2 })), pod(spread(ZONE))),
    mends: [patched(pod(spread({ ...ZONE, maxSkew: 2 })), pod(spread(ZONE)))],
    pick: at('spec.topologySpreadConstraints.0.maxSkew'),
    lost: 2,
    kept: 1,
    warning: /the object's item has no "whenUnsatisfiable", as in kustomize; add that to the object/,
  },
  {
    title: 'an item with $patch: replace is ignored',
    files: patched(pod(env(HOST)), pod(env({ name: 'HOST', valueFrom: { a: 'b' }, $patch: 'replace' }))),
    mends: [patched(pod(env(HOST)), pod(env({ name: 'HOST', valueFrom: { a: 'b' }, value: null })))],
    pick: at('spec.containers.0.env'),
    lost: [HOST],
    kept: [{ name: 'HOST', valueFrom: { a: 'b' } }],
    warning: /"\$patch: replace" does not work on one item, as in kustomize; leave that out and set .* to null/,
  },
  {
    title: '$retainKeys is left',
    files: patched(custom({ plan: { a: 1 } }), custom({ plan: { $retainKeys: ['b'], b: 2 } })),
    mends: [patched(custom({ plan: { a: 1 } }), custom({ plan: { a: null, b: 2 } }))],
    pick: at('spec.plan'),
    lost: { $retainKeys: ['b'], a: 1, b: 2 },
    kept: { b: 2 },
    warning: /\$retainKeys is not carried out.*set each unwanted key to null/,
  },
  {
    title: '$deleteFromPrimitiveList is left',
    files: patched(pod({}, { finalizers: ['a', 'b'] }), pod({}, { '$deleteFromPrimitiveList/finalizers': ['a'] })),
    mends: [patched(pod({}, { finalizers: ['a', 'b'] }), [{ op: 'remove', path: '/metadata/finalizers/0' }])],
    pick: at('metadata.finalizers'),
    lost: ['a', 'b'],
    kept: ['b'],
    warning: /\$deleteFromPrimitiveList is not carried out.*with a JSON patch/,
  },
  {
    title: "$patch: delete is left in a custom kind's list, with one warning though the item has a name",
    files: patched(rules(TLS, { name: 'b' }), rules({ name: 'tls', $patch: 'delete' })),
    mends: [
      patched(rules(TLS, { name: 'b' }), rules({ name: 'b' })),
      patched(rules(TLS, { name: 'b' }), [{ op: 'remove', path: '/spec/rules/0' }]),
    ],
    pick: at('spec.rules'),
    lost: [{ name: 'tls', $patch: 'delete' }],
    kept: [{ name: 'b' }],
    warning: /\$patch is not carried out.*replaces this whole list.*write out the whole list/,
  },
  {
    title: "$patch: replace is left in a built-in kind's list that has no merge key",
    files: patched(pod({ tolerations: [{ key: 'a' }] }), pod({ tolerations: [{ $patch: 'replace' }, { key: 'b' }] })),
    mends: [patched(pod({ tolerations: [{ key: 'a' }] }), pod({ tolerations: [{ key: 'b' }] }))],
    pick: at('spec.tolerations'),
    lost: [{ $patch: 'replace' }, { key: 'b' }],
    kept: [{ key: 'b' }],
    warning: /\$patch is not carried out.*; remove this item$/,
  },
  {
    title: "a directive in a JSON patch's value is left",
    files: patched(pod(env(HOST)), [{ op: 'add', path: '/spec/containers/0/env/0/$patch', value: 'delete' }]),
    mends: [patched(pod(env(HOST)), pod(env({ name: 'HOST', $patch: 'delete' })))],
    pick: at('spec.containers.0.env.length'),
    lost: 1,
    kept: 0,
    warning: /this is no strategic merge patch/,
  },
  {
    title: 'a directive of a patch that is listed under resources is left',
    files: over(DELETION),
    mends: [patched(pod({}), DELETION)],
    file: 'all.yaml',
    line: '$patch',
    pick: ({ length }) => length,
    lost: 1,
    kept: 0,
    warning: /this is no strategic merge patch, as in kustomize; remove it, and make the change with .*"patches"/,
  },
  {
    title: "fields deep in a custom kind's item are lost",
    files: patched(
      rules({ name: 'a', tls: { mode: 'x', ca: 'y' }, ports: [TLS] }),
      rules({ name: 'a', tls: { mode: 'z' }, ports: [{ name: 'tls', port: 1 }] }),
    ),
    mends: [
      patched(rules({ name: 'a', tls: { mode: 'x', ca: 'y' }, ports: [TLS] }), [
        { op: 'replace', path: '/spec/rules/0/tls/mode', value: 'z' },
      ]),
    ],
    pick: at('spec.rules.0.tls'),
    lost: { mode: 'z' },
    kept: { mode: 'z', ca: 'y' },
    warning: /a loses its ports\[name=tls\]\.protocol, tls\.ca,/,
  },
  {
    title: 'two patches leave out a field, and the last is to be mended',
    files: overlay(patched(rules(TLS), rules({ name: 'tls', port: 1 })), {
      patches: [inline(rules({ name: 'tls', port: 2 }))],
    }),
    mends: [overlay(patched(rules(TLS), rules({ name: 'tls', port: 1 })), { patches: [inline(rules(TLS))] })],
    file: 'kustomization.yaml',
    pick: at('spec.rules.0.protocol'),
    lost: undefined,
    kept: 'HTTPS',
    warning: /tls loses its protocol/,
  },
  {
    title: 'a claim template loses its access modes',
    files: patched(claims({ accessModes: ['ReadWriteOnce'], size: 1 }), claims({ size: 2 })),
    mends: [
      patched(claims({ accessModes: ['ReadWriteOnce'], size: 1 }), claims({ accessModes: ['ReadWriteOnce'], size: 2 })),
    ],
    pick: at('spec.volumeClaimTemplates.0.spec.accessModes'),
    lost: undefined,
    kept: ['ReadWriteOnce'],
    warning: /data loses its spec\.accessModes/,
  },
];

const binding = (subject) => object('rbac.authorization.k8s.io/v1', 'RoleBinding', { subjects: [subject] });
const ignored = pod(spread({ topologyKey: 'zone', maxSkew: 3 }));
const flux = custom({ patchesStrategicMerge: [{ kind: 'Pod', $patch: 'delete' }] });

export const harmlessPatches = {
  ...Object.fromEntries(
    rows.map(({ title, base, patch, make = pod }) => [
      `${title}, in an object that an overlay deletes`,
      overlay(patched(make(base), make(patch)), { patches: [inline({ ...make(undefined), $patch: 'delete' })] }),
    ]),
  ),
  'a loss in a local-config object': patched(
    pod(init('a', 'b'), { annotations: { 'config.kubernetes.io/local-config': 'true' } }),
    pod(init('b')),
  ),
  'a patch of the first init container': patched(pod(init('a', 'b')), pod(init('a'))),
  'a new init container': patched(pod(init('a', 'b')), pod(init('new'))),
  'a deleted init container': patched(pod(init('a', 'b')), pod({ initContainers: [{ name: 'b', $patch: 'delete' }] })),
  'containers that change places': patched(pod({ containers: named('a', 'b') }), pod({ containers: named('b') })),
  'an order that a later patch restores': patched(pod(init('a', 'b')), pod(init('b')), pod(init('a'))),
  'an order that a JSON patch restores': patched(
    pod(init('a', 'b')),
    pod(init('b')),
    move('/spec/initContainers', 1, 0),
  ),
  'an init container that is passed and then deleted': patched(pod(init('a', 'b')), pod(init('b')), [
    { op: 'remove', path: '/spec/initContainers/1' },
  ]),
  'an order that $patch: replace writes out': patched(
    pod(init('a', 'b')),
    pod(init('b')),
    pod({ initContainers: [{ $patch: 'replace' }, ...named('b', 'a')] }),
  ),
  'a variable that names one which a later patch puts first': patched(
    pod(env(HOST, URL)),
    pod(env(URL)),
    pod(env(HOST)),
  ),
  'a variable that a later patch gives a plain value': patched(
    pod(env(HOST, URL)),
    pod(env(URL)),
    pod(env({ name: 'URL', value: 'plain' })),
  ),
  'an escaped name': patched(pod(env(HOST)), pod(env({ name: 'URL', value: '$$(HOST)' }))),
  'a name that the list does not define': patched(pod(env({ name: 'OTHER' })), pod(env(URL))),
  'a variable that the base already has ahead': patched(pod(env(URL, HOST)), pod(env(URL))),
  'a name that is also a var': over([object('v1', 'Service'), pod(env(HOST))], {
    patches: [inline(pod(env(URL)))],
    vars: [{ name: 'HOST', objref: { apiVersion: 'v1', kind: 'Service', name: 'web' } }],
  }),
  'an ignored item that asks for nothing new': patched(
    pod(spread(ZONE)),
    pod(spread({ topologyKey: 'zone', maxSkew: 1 })),
  ),
  'an ignored item whose field a later patch sets': patched(
    pod(spread(ZONE)),
    ignored,
    pod(spread({ ...ZONE, maxSkew: 5 })),
  ),
  'a port with $patch: replace that is new, beside one of its number': patched(
    pod({ containers: [{ name: 'a', ports: [{ containerPort: 53, protocol: 'TCP' }] }] }),
    pod({ containers: [{ name: 'a', ports: [{ containerPort: 53, protocol: 'UDP', $patch: 'replace' }] }] }),
  ),
  'a new item without the second merge key': patched(pod(spread({ ...ZONE, topologyKey: 'host' })), ignored),
  '$patch: replace on an item that it would not change': patched(
    pod(env(HOST)),
    pod(env({ ...HOST, $patch: 'replace' })),
  ),
  'a deletion of an item that is absent': patched(pod(env(HOST)), pod(env({ name: 'NONE', $patch: 'delete' }))),
  'directives that are carried out': patched(
    pod({ ...env(HOST, URL), nodeSelector: { a: 'b' } }),
    pod({ ...env({ name: 'URL', $patch: 'delete' }), nodeSelector: { $patch: 'replace', c: 'd' } }),
  ),
  'a directive that a later patch removes': patched(custom({}), custom({ $retainKeys: ['a'] }), [
    { op: 'remove', path: '/spec/$retainKeys' },
  ]),
  'a patch that an object holds as data': patched(flux, flux),
  'a directive in a text': over(object('v1', 'ConfigMap', { data: { file: stringify(DELETION) } })),
  'a key that only starts like a directive': over(custom({ $patches: 1, $schema: 2 })),
  'a custom list that gets other items': patched(rules(TLS), rules({ name: 'quic' })),
  'a custom item that names its other field as null': patched(rules(TLS), rules({ ...TLS, protocol: null })),
  'a custom item whose field a later patch restores': patched(rules(TLS), rules({ name: 'tls' }), rules(TLS)),
  'a custom item whose field a JSON patch restores': patched(rules(TLS), rules({ name: 'tls', port: 1 }), [
    { op: 'add', path: '/spec/rules/0/protocol', value: 'TCP' },
  ]),
  'a custom item whose field a JSON patch removes': patched(rules(TLS), rules(TLS), [
    { op: 'remove', path: '/spec/rules/0/protocol' },
  ]),
  'a custom list under $patch: replace': patched(rules(TLS), custom({ $patch: 'replace', rules: named('tls') })),
  'a value that becomes a valueFrom': patched(
    custom({ env: [HOST] }),
    custom({ env: [{ name: 'HOST', valueFrom: {} }] }),
  ),
  'a volume that gets another source': patched(
    custom({ volumes: [{ name: 'a', hostPath: { path: '/' } }] }),
    custom({ volumes: [{ name: 'a', emptyDir: {} }] }),
  ),
  'a namesake of another kind': patched(rules({ ...TLS, kind: 'Service' }), rules({ name: 'tls', kind: 'Bucket' })),
  "a built-in kind's list that the server replaces too": patched(
    binding({ name: 'a', namespace: 'b' }),
    binding({ name: 'a' }),
  ),
};
