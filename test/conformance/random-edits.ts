// Seeded sequences of edits to one object. They stay clear of where keelson differs on purpose: no two list items
// share a merge key, no integer is above 2^53, and no key leaves `stringData`.
import fc from 'fast-check';

import { ConfigMap, Deployment, Secret, Service, Widget } from '../support/objects.js';

const pick = fc.constantFrom;
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const orNull = (value) => fc.oneof({ arbitrary: value, weight: 7 }, { arbitrary: fc.constant(null), weight: 1 });
const mapOf = (value) => fc.dictionary(pick('a', 'b', 'c'), value, { maxKeys: 3, noNullPrototype: true });
const listBy = (key, item, minLength = 0) =>
  fc.uniqueArray(item, { selector: (each) => each[key], minLength, maxLength: 3 });

const word = pick('x', 'y', '1');
const text = pick('x', '', 'true', '<é & ü>', 'two\nlines\n');
const name = pick('a', 'b', 'c', 'd');
const port = pick(80, 443, 8080);

const metadata = some({
  labels: orNull(mapOf(word)),
  annotations: mapOf(text),
  ownerReferences: listBy(
    'uid',
    some({ apiVersion: pick('v1'), kind: pick('Node'), name, uid: word }, ['apiVersion', 'kind', 'name', 'uid']),
  ),
});

const container = some(
  {
    name,
    image: pick('app:1', 'app:2'),
    args: fc.array(word, { maxLength: 2 }),
    env: orNull(listBy('name', some({ name, value: text }, ['name']))),
    ports: listBy('containerPort', some({ containerPort: port, hostIP: pick('127.0.0.1') }, ['containerPort'])),
    resources: some({ limits: some({ cpu: pick(0.5, '500m', 2), memory: pick('1Gi', '1024Mi') }) }),
    workingDir: orNull(pick('/a', '/b')),
  },
  ['name', 'image'],
);
const volume = fc
  .tuple(name, pick({ emptyDir: {} }, { configMap: { name: 'c' } }, { secret: { secretName: 's' } }))
  .map(([each, source]) => ({ name: each, ...source }));
const podSpec = some(
  {
    containers: listBy('name', container, 1),
    volumes: listBy('name', volume),
    tolerations: fc.array(some({ key: word, operator: pick('Exists') }, ['operator']), { maxLength: 2 }),
    nodeSelector: orNull(mapOf(word)),
  },
  ['containers'],
);
const labels = { app: 'web' };

const anything = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    pick(null, true, 0, 1.5, 7),
    text,
    fc.array(tie('value'), { maxLength: 2 }),
    mapOf(tie('value')),
  ),
})).value;

const KINDS: [object, fc.Arbitrary<object>][] = [
  [
    Deployment,
    some(
      {
        spec: some(
          {
            replicas: orNull(pick(0, 2, 3)),
            strategy: pick({ type: 'Recreate' }, { type: 'RollingUpdate', rollingUpdate: { maxSurge: 2 } }, {}),
            selector: pick({ matchLabels: labels }),
            template: some({ metadata: pick({ labels }, { labels, creationTimestamp: null }), spec: podSpec }, [
              'metadata',
              'spec',
            ]),
          },
          ['selector', 'template'],
        ),
      },
      ['spec'],
    ),
  ],
  [
    Service,
    some(
      {
        spec: some(
          {
            clusterIP: pick('None'),
            selector: orNull(mapOf(word)),
            ports: listBy('port', some({ port, targetPort: pick(9000, 'http') }, ['port']), 1).map((ports) =>
              ports.map((each) => ({ name: `p${each.port}`, ...each })),
            ),
          },
          ['clusterIP', 'ports'],
        ),
      },
      ['spec'],
    ),
  ],
  [ConfigMap, some({ data: orNull(mapOf(orNull(text))) })],
  [
    Secret,
    some(
      { data: mapOf(text.map((each) => Buffer.from(each).toString('base64'))), stringData: some({ z: text }, ['z']) },
      ['stringData'],
    ),
  ],
  [Widget, some({ spec: mapOf(anything) })],
];

const STEPS = 5;
const steps = (step) => fc.array(step, { minLength: STEPS, maxLength: STEPS });

/** For each step: the object in the file, whether it has left the file, and what another writer patches in after. */
const run = fc.oneof(
  ...[...KINDS, KINDS[0], KINDS[4]].map(([kind, fields]) => {
    const version = fc.tuple(fields, metadata).map(([content, meta]) => ({ ...kind, ...content, metadata: meta }));
    return steps(
      fc.record({
        applied: version,
        isAbsent: pick(false, false, false, true),
        patched: fc.option(version, { freq: 2 }),
      }),
    );
  }),
);

export const RUNS_PER_BATCH = 10;

/** Runs that go through the same commands, since starting kubectl for each would take most of the time. */
export const randomEdits = fc.record({
  isApplySet: fc.boolean(),
  commands: steps(
    fc.record({
      flags: pick([], [], [], ['--server-side'], ['--server-side', '--force-conflicts']),
      mixedTool: pick('kubectl', 'keelson'),
    }),
  ),
  runs: fc.array(run, { minLength: RUNS_PER_BATCH, maxLength: RUNS_PER_BATCH }),
});
