import { expect, test } from 'vitest';

import { patchLocally } from '../../src/entry/operations.js';
import { builtInSchemaNamed, builtInSchemaOf, isBuiltInGroup } from '../../src/schema/built-in.js';
import { definedKindsOf } from '../../src/schema/crd.js';
import { dereference } from '../../src/schema/open-api.js';
import { named, Pod, Service } from '../support/objects.js';

test('a chain of references is followed to its end, and a cycle or a missing target ends it', () => {
  const schemas = { a: { $ref: '#/components/schemas/b' }, b: { type: 'string' }, loop: { $ref: 'loop' } };
  const follow = (schema) => dereference(schema, (name) => schemas[name]);
  expect(follow({ allOf: [{ $ref: '#/components/schemas/a' }] })).toBe(schemas.b);
  expect(follow({ $ref: 'loop' })).toBe(schemas.loop);
  expect(follow({ $ref: 'absent' })).toEqual({});
});

test('in OpenAPI v2 an allOf is no reference', () => {
  const [target, reference] = [{ type: 'string' }, { $ref: '#/definitions/a/b' }];
  const follow = (schema) => dereference(schema, (name) => (name === 'a/b' ? target : undefined), 2);
  expect(follow(reference)).toBe(target);
  expect(follow({ allOf: [reference] })).toEqual({ allOf: [reference] });
});

test('a malformed CRD defines no kind', () => {
  for (const spec of [null, {}, { versions: 'v1' }, { versions: [null, 3, { name: 'v1' }] }])
    expect(definedKindsOf({ spec })).toEqual([]);
});

test('the built-in schemas keep what a validator needs', () => {
  const field = (schema, name) => dereference(schema, builtInSchemaNamed).properties[name];
  const ports = field(field(builtInSchemaOf(Service), 'spec'), 'ports');
  expect(ports).toMatchObject({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['port', 'protocol'] });
  expect(dereference(ports.items, builtInSchemaNamed).required).toEqual(['port']);
  expect(field(ports.items, 'protocol')).toEqual({ type: 'string', default: 'TCP', enum: ['SCTP', 'TCP', 'UDP'] });
  expect(field(ports.items, 'port').format).toBe('int32');
  expect(builtInSchemaOf({ apiVersion: 'batch/v1beta1', kind: 'CronJob' })).toBeUndefined();
});

test("not every group under k8s.io is Kubernetes' own", () => {
  const groups = ['', 'extensions', 'networking.k8s.io', 'gateway.networking.k8s.io', 'shop.example'];
  expect(groups.map(isBuiltInGroup)).toEqual([true, true, true, false, false]);
});

test('a local patch merges a list that is newer than the table of kustomize', () => {
  const pod = named(Pod, 'p', { spec: { schedulingGates: [{ name: 'one' }] } });
  const gates = (item) => patchLocally(pod, { strategic: { spec: { schedulingGates: [item] } } }).spec.schedulingGates;
  expect(gates({ name: 'two' })).toEqual([{ name: 'two' }, { name: 'one' }]);
  expect(gates({ name: 'absent', $patch: 'delete' })).toEqual([{ name: 'one' }]);
});

test('a local patch of a removed version or kind still merges what it can', () => {
  const twice = (apiVersion, kind, fields) =>
    patchLocally(named({ apiVersion, kind }, 'a', fields('one')), { strategic: fields('two') });
  const job = (name) => ({ spec: { jobTemplate: { spec: { template: { spec: { containers: [{ name }] } } } } } });
  expect(twice('batch/v1beta1', 'CronJob', job).spec.jobTemplate.spec.template.spec.containers).toHaveLength(2);
  const finalized = (name) => ({ metadata: { finalizers: [name] } });
  expect(twice('extensions/v1beta1', 'Ingress', finalized).metadata.finalizers).toEqual(['two', 'one']);
  const selecting = (name) => ({ spec: { selector: { matchLabels: { [name]: '' } } } });
  const labelsIn = (apiVersion) => twice(apiVersion, 'PodDisruptionBudget', selecting).spec.selector.matchLabels;
  expect([labelsIn('policy/v1beta1'), labelsIn('policy/v1')]).toEqual([{ one: '', two: '' }, { two: '' }]);
});
