import { readdirSync } from 'node:fs';
import { join } from 'node:path';

import fc from 'fast-check';
import { expect, test } from 'vitest';

import { healthOf } from '../../src/entry/index.js';
import { ARGO } from '../../src/status/health/rules/argo.js';
import { BUILT_IN } from '../../src/status/health/rules/built-in.js';
import { CLUSTER_API } from '../../src/status/health/rules/cluster-api.js';
import { CROSSPLANE } from '../../src/status/health/rules/crossplane.js';
import { GATEWAY_API } from '../../src/status/health/rules/gateway-api.js';
import { OPERATORS } from '../../src/status/health/rules/operators.js';
import { awkwardText, jsonData, seeded } from '../support/properties.js';
import { reported } from './reported.js';

const oneOf = (words) => fc.constantFrom(...words.split(/\s+/));
const firstName = (key) => key.split(' ')[0].replace('*', 'x');

/** A kind for each rule. */
const RULED = [BUILT_IN, GATEWAY_API, ARGO, CLUSTER_API, CROSSPLANE, OPERATORS]
  .flatMap(Object.entries)
  .flatMap(([groups, kinds]) => Object.keys(kinds).map((kind) => `${firstName(kind)}.${firstName(groups)}`))
  .map((groupKind) => groupKind.replace(/\.core$/, ''));
const kind = fc.oneof(fc.constantFrom(...RULED), oneOf('Kiln.t.example Deployment.apps'));

const keys = oneOf(`conditions type status reason message observedGeneration phase state health ready error replicas
  readyReplicas updatedReplicas parents parentRefs parentRef name listeners ancestors bindings pauseConditions paused
  failedNamespaces failureMessage completionTime lastUpdateTime updateStrategy syncState toString __proto__`);
const types = oneOf('Ready Available Progressing Stalled Failed Complete Accepted Synced Degraded Paused');
const words = fc.oneof(types, oneOf('True False Running ProgressDeadlineExceeded 1 1/2'), awkwardText);
const data = jsonData(words, keys);
const hostile = oneOf('\x1b[2J \x9b \u202e 😀').map((text) => `a\n\u2028${text.repeat(400)}`);
const condition = fc.record({
  type: types,
  status: fc.oneof(oneOf('True False'), data.value),
  reason: fc.oneof(oneOf('ProgressDeadlineExceeded RolloutAborted'), data.value),
  message: fc.oneof(hostile, data.value),
  lastUpdateTime: data.value,
});
const mapping = fc.tuple(data.mapping, fc.array(condition)).map(([rest, conditions]) => ({ conditions, ...rest }));

test('a status of any shape gives a state, and one short line that is safe to print', () => {
  const states = new Set();
  const property = fc.property(kind, fc.oneof(data.value, mapping), data.value, (groupKind, status, spec) => {
    const { state, reason } = healthOf({ ...reported(groupKind), spec, status });
    states.add(state);
    expect(reason).toMatch(/^[^\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]{1,300}$/u);
  });
  fc.assert(property, seeded(3000));
  expect(states).toEqual(new Set(['ready', 'progressing', 'failed', 'unknown']));
});

test('a status from an older generation is neither ready nor failed', () => {
  const property = fc.property(kind, mapping, (groupKind, status) => {
    const object = { ...reported(groupKind), status: { ...status, observedGeneration: 1 } };
    expect(healthOf(object).state).toBe('progressing');
  });
  fc.assert(property, seeded(500));
});

test("a Deployment's condition may hold anything as its time", () => {
  const conditions = [{ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' }];
  Object.assign(conditions[0], { lastUpdateTime: { toString: 1 } });
  expect(healthOf(reported('Deployment.apps', { observedGeneration: 2, conditions })).state).toBe('failed');
});

test('no built-in kind is unknown', async () => {
  const folder = join(import.meta.dirname, '../../src/kinds');
  const files = readdirSync(folder, { recursive: true }).filter((file) => /^(?!meta).*v\d\w*\.ts$/.test(file));
  const modules = await Promise.all(files.map((file) => import(join(folder, file))));
  const kinds = modules.flatMap(Object.values);
  expect(kinds.length).toBeGreaterThan(60);
  expect(kinds.filter((make) => healthOf(make({})).state === 'unknown').map((make) => make.kind)).toEqual([]);
});
