import { inspect } from 'node:util';

import { describe, expect, test } from 'vitest';

import { apply, ApplyError, parseManifests } from '../../src/entry/apply.js';
import { applyOne } from '../support/apply.js';
import { failureOf, freshClient, uniqueName } from '../support/cluster.js';
import { ConfigMap, definition, deployment, named, Namespace, Secret, Service, Widget } from '../support/objects.js';

const actions = (outcomes) => outcomes.map(({ action, object }) => `${object.kind} ${action}`);

test('a custom resource can be applied again, and keeps what another writer added', async () => {
  const kube = await freshClient();
  const widget = (spec) => named(Widget, 'w', { spec });
  expect((await applyOne(kube, widget({ a: 1, b: 2 }))).action).toBe('created');
  expect((await applyOne(kube, widget({ a: 1, b: 2 }))).action).toBe('unchanged');
  await kube.patch(widget(), { merge: { spec: { c: 3 } } });
  expect((await applyOne(kube, widget({ a: 1 }))).action).toBe('configured');
  expect((await kube.get(widget())).spec).toEqual({ a: 1, c: 3 });
});

test('a definition, a Namespace and their first objects go in one run, in any order', async () => {
  const kube = await freshClient();
  const namespace = uniqueName();
  const gadget = named({ apiVersion: `${namespace}.example/v1`, kind: 'Gadget' }, 'g', { metadata: { namespace } });
  const input = [
    gadget,
    named(ConfigMap, 'c', { metadata: { namespace } }),
    definition('Gadget', `${namespace}.example`),
    named(Namespace, namespace),
  ];
  const reported = [];
  const outcomes = await apply(kube, input, { onOutcome: (outcome) => reported.push(outcome) });
  expect(actions(outcomes)).toEqual([
    'CustomResourceDefinition created',
    'Namespace created',
    'ConfigMap created',
    'Gadget created',
  ]);
  expect(reported).toEqual(outcomes);
  expect((await apply(kube, input)).map(({ action }) => action)).toEqual(Array(4).fill('unchanged'));
});

test('empty documents are skipped, and a List gives its items', async () => {
  const text =
    '---\n# nothing here\n---\napiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: inner}}\n---\n';
  expect(actions(await apply(await freshClient(), parseManifests(text)))).toEqual(['ConfigMap created']);
});

test("writes kubectl's annotation and field manager", async () => {
  const kube = await freshClient();
  const { object } = await applyOne(kube, named(ConfigMap, 'c', { data: { b: '<', a: null } }));
  expect(object.data).toEqual({ b: '<' });
  expect(object.metadata.managedFields.map(({ manager }) => manager)).toEqual(['kubectl-client-side-apply']);
  expect(object.metadata.annotations['kubectl.kubernetes.io/last-applied-configuration']).toBe(
    `{"apiVersion":"v1","data":{"a":null,"b":"\\u003c"},"kind":"ConfigMap","metadata":{"annotations":{},"name":"c","namespace":"${kube.namespace}"}}\n`,
  );
});

describe('a built-in kind', () => {
  const container = (name, fields) => ({ name, image: name, ...fields });
  const containersOf = ({ object }) => object.spec.template.spec.containers;

  test('has its lists merged by key: reordered, pruned, and with an injected item kept', async () => {
    const kube = await freshClient();
    const { object } = await applyOne(
      kube,
      deployment(
        'web',
        ['a', 'b', 'c'].map((name) => container(name)),
      ),
    );
    await kube.patch(object, {
      strategic: { spec: { replicas: 7, template: { spec: { containers: [container('sidecar')] } } } },
    });
    const outcome = await applyOne(kube, deployment('web', [container('c', { image: 'new' }), container('a')]));
    expect(containersOf(outcome).map(({ image }) => image)).toEqual(['sidecar', 'new', 'a']);
    expect(outcome.object.spec.replicas).toBe(7);
  });

  test('has the other members of a union cleared', async () => {
    const kube = await freshClient();
    await applyOne(kube, deployment('web'));
    const { object } = await applyOne(kube, deployment('web', undefined, { strategy: { type: 'Recreate' } }));
    expect(object.spec.strategy).toEqual({ type: 'Recreate' });
  });

  test('has finalizers merged by value', async () => {
    const kube = await freshClient();
    const withFinalizers = (...names) =>
      named(ConfigMap, 'c', { metadata: { finalizers: names.map((name) => `t.example/${name}`) } });
    await applyOne(kube, withFinalizers('a', 'b'));
    await kube.patch(withFinalizers(), { strategic: withFinalizers('theirs') });
    const { object } = await applyOne(kube, withFinalizers('b', 'c'));
    expect(object.metadata.finalizers.toSorted()).toEqual(withFinalizers('b', 'c', 'theirs').metadata.finalizers);
  });

  test('is unchanged when the server only respells what was sent', async () => {
    const kube = await freshClient();
    const web = deployment('web', [container('a', { resources: { limits: { cpu: 0.5 } }, env: [] })]);
    await applyOne(kube, web);
    expect((await applyOne(kube, web)).action).toBe('unchanged');
  });

  test('gains and loses exactly the port meant, when two share a number', async () => {
    const kube = await freshClient();
    const [udp, tcp] = [
      { name: 'u', port: 53, protocol: 'UDP' },
      { name: 't', port: 53 },
    ];
    const portsAfter = async (...ports) =>
      (await applyOne(kube, named(Service, 'dns', { spec: { type: 'NodePort', ports } }))).object.spec.ports;
    const [first] = await portsAfter(udp);
    const both = await portsAfter(udp, tcp);
    expect(both).toEqual([first, expect.objectContaining({ name: 't', protocol: 'TCP' })]);
    expect(await portsAfter(udp, tcp)).toEqual(both);
    expect(await portsAfter(tcp)).toEqual([both[1]]);
  });
});

test('two copies of one object are applied in order', async () => {
  const kube = await freshClient();
  const copies = ['1', '2', '3'].map((n) => named(ConfigMap, 'c', { data: { n } }));
  const outcomes = await apply(kube, copies);
  expect(outcomes.map(({ action, object }) => `${action} ${object.data.n}`)).toEqual([
    'created 1',
    'configured 2',
    'configured 3',
  ]);
});

test('one bad object does not stop the others, and the error shows no Secret', async () => {
  const kube = await freshClient();
  const text = [
    '{apiVersion: v1, kind: Secret, metadata: {name: bad}, stringData: {p: hunter2}, typo: 1}',
    '{apiVersion: v1, kind: Secret, metadata: {name: good}, stringData: {p: hunter2}}',
    '{apiVersion: v1, kind: Nothing, metadata: {name: x}}',
  ].join('\n---\n');
  const error = await failureOf(apply(kube, parseManifests(text, { file: 'all.yaml' })));
  expect(error).toBeInstanceOf(ApplyError);
  expect(error.message).toMatch(/^all.yaml:1: secret\/bad: .*unknown field "typo"; all.yaml:5: nothing\/x: /);
  expect(error.failures.map(({ stage, source }) => [stage, source.line])).toEqual([
    ['configuration', 1],
    ['workloads', 5],
  ]);
  expect(actions(error.outcomes)).toEqual(['Secret created']);
  expect(inspect(error, { depth: 9 })).not.toMatch(new RegExp(`hunter2|${btoa('hunter2')}`));
});

test.each([
  [{ ...Secret, metadata: {} }, 'object 2: this Secret has no metadata.name'],
  [named(Widget, 'w', { spec: { ratio: NaN } }), 'object 2: spec.ratio is NaN'],
])('a malformed object applies nothing: %#', async (bad, message) => {
  const kube = await freshClient();
  await expect(apply(kube, [named(ConfigMap, 'c'), bad])).rejects.toThrow(message);
  expect((await kube.list(ConfigMap)).items).toEqual([]);
});

test('an abort stops the later stages', async () => {
  const kube = await freshClient();
  const controller = new AbortController();
  const options = { signal: controller.signal, onOutcome: () => controller.abort() };
  expect(await failureOf(apply(kube, [named(ConfigMap, 'c'), named(Widget, 'w')], options))).toBe(
    controller.signal.reason,
  );
  expect((await kube.list(Widget)).items).toEqual([]);
});

test("an entry that another writer put among namesakes keeps its place, and another's port is not taken over", async () => {
  const kube = await freshClient();
  const env = ['URL', 'A', 'A'].map((name, index) => ({ name, value: String(index) }));
  const web = (ports) => deployment('web', [{ name: 'app', image: 'i', env, ports }]);
  const container = '/spec/template/spec/containers/0';
  const [udp, tcp] = [
    { name: 'u', containerPort: 53, protocol: 'UDP' },
    { name: 't', containerPort: 53, protocol: 'TCP' },
  ];
  await kube.patch((await applyOne(kube, web())).object, {
    json: [
      { op: 'add', path: `${container}/env/0`, value: { name: 'HOST' } },
      { op: 'add', path: `${container}/ports`, value: [udp] },
    ],
  });
  expect((await applyOne(kube, web())).action).toBe('unchanged');
  expect((await applyOne(kube, web([tcp]))).object.spec.template.spec.containers[0]).toMatchObject({
    env: [{ name: 'HOST' }, ...env],
    ports: [udp, tcp],
  });
});
