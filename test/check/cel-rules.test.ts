// A CRD's validation rules: where they run, what they report, and how an update changes that.
import { describe, expect, test } from 'vitest';

import { apply } from '../../src/apply/apply.js';
import { check } from '../../src/check/check.js';
import { customKind } from '../support/cel.js';
import { eventually, freshClient } from '../support/cluster.js';
import { expectVerdict } from '../support/verdicts.js';

const rules = (...entries) => ({
  'x-kubernetes-validations': entries.map((entry) => (typeof entry === 'string' ? { rule: entry } : entry)),
});
const int = (...entries) => ({ type: 'integer', ...rules(...entries) });
const text = { type: 'string', maxLength: 20 };
const objectOf = (properties, more = {}) => ({ type: 'object', properties, ...more });
const listOf = (items, more = {}) => ({ type: 'array', maxItems: 10, items, ...more });
const mapOf = (additionalProperties) => ({ type: 'object', maxProperties: 10, additionalProperties });
const byName = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] };

const SCHEMA = objectOf(
  {
    range: objectOf(
      { min: { type: 'integer', default: 1 }, max: int(), tags: mapOf(text) },
      rules(
        {
          rule: 'self.min <= self.max',
          message: 'is too small',
          messageExpression: "self.max == 0 ? ' ' : 'is below %d'.format([self.min / (self.max + 1)])",
          fieldPath: '.max',
        },
        { rule: 'has(self.tags) || self.min < 9', reason: 'FieldValueRequired', fieldPath: ".tags['a.b']" },
      ),
    ),
    maybe: { ...int('self > 0'), nullable: true },
    fixed: int('self == oldSelf'),
    rising: int({ rule: 'self >= oldSelf.orValue(10)', optionalOldSelf: true }),
    limits: mapOf(int('self > 0', 'self >= oldSelf')),
    plain: listOf(int('self > 0')),
    ports: listOf(objectOf({ name: text, port: int('self > 0', 'self >= oldSelf') }, { required: ['name'] }), byName),
    template: objectOf(
      { data: text },
      { 'x-kubernetes-embedded-resource': true, ...rules('self.kind == "Pod" && has(self.metadata.name)') },
    ),
  },
  rules("self.kind == 'Sample' && self.metadata.name.startsWith('s')"),
);
const { crd, object } = customKind(SCHEMA);
const schemas = [crd];
const port = (name: string, number: number) => ({ name, port: number });

describe('a create', () => {
  test.each([
    ['a rule that holds through a default', { range: { max: 1 } }, undefined],
    ['a null, which no rule sees', { maybe: null }, undefined],
    ['transition rules, which do not run', { fixed: 1, limits: { a: 1 } }, undefined],
    ['an optional oldSelf that is empty', { rising: 9 }, 'rising'],
    ["a map's entry", { limits: { a: 1, 'b.c': 0 } }, 'limits[b.c]'],
    ["a list's item", { plain: [1, 0] }, 'plain[1]'],
    ['the name of the root', { metadata: { name: 'other' } }, ''],
    ['a generated name', { metadata: { generateName: 's-' } }, undefined],
    ['an embedded object', { template: { apiVersion: 'v1', kind: 'Job', metadata: { name: 'a' } } }, 'template'],
  ])('%s', (_, fields, path) => expectVerdict(object(fields), path, { schemas }));

  test.each([
    [{ min: 8, max: 1 }, 'range.max', 'is below 4'],
    [{ max: 0 }, 'range.max', 'is too small'],
    [{ max: -1 }, 'range.max', 'is too small'],
    [{ min: 9, max: 9 }, 'range.tags[a.b]', 'is required: breaks the rule `has(self.tags) || self.min < 9`'],
    [{}, 'range', 'is too small (max is not set, in the rule `self.min <= self.max`)'],
  ])('reports %j at %s', async (range, path, message) => {
    expect(await expectVerdict(object({ range }), path, { schemas })).toMatchObject([{ rule: 'cel', message }]);
  });
});

describe('an update', () => {
  test.each([
    ['a changed field', { fixed: 1 }, { fixed: 2 }, 'fixed'],
    ['a field that is new', {}, { fixed: 2 }, undefined],
    ['a field that is removed', { fixed: 1 }, {}, undefined],
    ['an optional oldSelf that is set', { rising: 20 }, { rising: 15 }, 'rising'],
    ["a map's entry", { limits: { a: 2, b: 2 } }, { limits: { b: 1, c: 1 } }, 'limits.b'],
    ['reordered items', { ports: [port('a', 1), port('b', 2)] }, { ports: [port('b', 2), port('a', 1)] }, undefined],
    ['an item, by its key', { ports: [port('b', 2)] }, { ports: [port('a', 2), port('b', 1)] }, 'ports[1].port'],
  ])('%s', (_, old, fields, path) => expectVerdict(object(fields), path, { schemas, old: object(old) }));

  const stored = { limits: { a: 0 }, plain: [0, 1], ports: [port('a', 0)] };

  test('ratchets what stays as it was, unless the rule fails with an error', async () => {
    const kube = await freshClient();
    const strict = customKind(SCHEMA);
    const lax = customKind({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true }, strict.crd.spec.group);
    const old = strict.object({ ...stored, range: {} });
    await apply(kube, [lax.crd, old]);
    await apply(kube, [strict.crd]);
    const pathsOfServer = async (next) => {
      const failure = await apply(kube, [next], { dryRun: 'server' }).catch((error) => error.cause);
      return failure.status?.details.causes.map(({ field }) => field).sort();
    };

    for (const [change, paths] of [
      [{ limits: { a: 0, b: 1 }, ports: [port('b', 1), port('a', 0)] }, ['range']],
      [{ limits: { a: 0, 'b.c': 0 } }, ['limits[b.c]', 'range']],
      [{ plain: [0, 2] }, ['plain[0]', 'range']],
    ] as const) {
      const next = { ...old, ...change };
      await eventually(() => pathsOfServer(next)).toEqual(paths);
      const findings = await check([next], { schemas: [strict.crd], against: [old], ignore: ['no-older-version'] });
      expect(findings.map(({ path }) => path).sort()).toEqual(paths);
    }
  });

  test('of an older self that does not decode is unchecked', async () => {
    const against = [object({ fixed: 1, metadata: { name: 'sample', labels: { a: 1 } } })];
    expect(await check([object({ fixed: 2 })], { schemas, against })).toMatchObject([
      { rule: 'no-older-version', message: expect.stringContaining('metadata.labels.a: 1 is not a string') },
    ]);
  });

  test('ratchets nothing on Kubernetes 1.29', async () => {
    expect(await check([object(stored)], { schemas, against: [object(stored)], kubeVersion: '1.29' })).toHaveLength(3);
  });
});

describe('a CRD', () => {
  const AT = 'spec.versions[0].schema.openAPIV3Schema.properties.a';
  const RULE = 'x-kubernetes-validations[0]';

  test.each([
    ['an unknown field', objectOf({ size: int() }, rules('self.sise > 0')), `${RULE}.rule`],
    ['a message of another type', int({ rule: 'true', messageExpression: 'self' }), `${RULE}.messageExpression`],
    ['oldSelf in a list without keys', listOf(int('self == oldSelf')), `items.${RULE}.rule`],
    ['optionalOldSelf without oldSelf', int({ rule: 'true', optionalOldSelf: false }), `${RULE}.optionalOldSelf`],
    [
      'a rule on a value with no type',
      { 'x-kubernetes-preserve-unknown-fields': true, ...rules('true') },
      `${RULE}.rule`,
    ],
    ['a default that breaks a rule', objectOf({ b: int('self > 0') }, { default: { b: 0 } }), 'default.b'],
    ['a default that breaks a transition rule', { ...int('self > oldSelf'), default: 1 }, 'default'],
    [
      'a default that fails with no older self',
      { ...int({ rule: 'oldSelf.hasValue()', optionalOldSelf: true }), default: 1 },
      'default',
    ],
  ])('with %s is refused', (_, a, path) => expectVerdict(customKind(objectOf({ a })).crd, `${AT}.${path}`));
});

describe('beside an error that is ignored', () => {
  const rulesFound = async (fields, ignore) =>
    (await check([object(fields)], { schemas, ignore })).map(({ rule }) => rule);

  test('the rules run on what is left of an object with an unknown field', async () => {
    expect(await rulesFound({ maybe: 0, extra: 1 }, ['unknown-field'])).toEqual(['cel']);
  });

  test.each([
    ['a wrong type', { maybe: 0, fixed: 'a' }],
    ['metadata that does not decode', { maybe: 0, metadata: { name: 's', labels: { a: 1 } } }],
  ])('the rules that %s keeps from running are unchecked', async (_, fields) => {
    expect(await rulesFound(fields, [])).toEqual(['schema']);
    expect(await rulesFound(fields, ['schema'])).toEqual(['not-reached']);
  });
});

describe('what keelson cannot judge', () => {
  const findingsOf = (a, value) => {
    const kind = customKind(objectOf({ a }));
    return check([kind.object({ a: value })], { schemas: [kind.crd] });
  };

  test('a rule that nests too deep is reported once, and the other rules still run', async () => {
    const deep = `${'('.repeat(101)}false${')'.repeat(101)}`;
    expect(await findingsOf(listOf(int(deep, 'self < 2')), [1, 2])).toMatchObject([
      { severity: 'unchecked', rule: 'cel-unsupported', path: 'a[0]' },
      { severity: 'error', path: 'a[1]' },
    ]);
  });

  test('a rule over the cost limit neither passes nor fails', async () => {
    const costly = rules('self.all(a, self.all(b, self.all(c, true))) || true');
    expect(await findingsOf(listOf(int(), { ...costly, maxItems: 100 }), Array(100).fill(1))).toMatchObject([
      { severity: 'unchecked', message: expect.stringContaining("costs more than keelson's limit") },
    ]);
  });

  test('a message never holds a password', async () => {
    const leaky = rules(
      { rule: 'false', messageExpression: 'self.word' },
      'int(self.word) > 0',
      '{"a": true}[self.word]',
    );
    const findings = await findingsOf(objectOf({ word: { ...text, format: 'password' } }, leaky), { word: 'hunter2' });
    expect(findings).toHaveLength(3);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  });
});
