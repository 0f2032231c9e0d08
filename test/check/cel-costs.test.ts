// What the server asks of a CRD's new rules: that it has their functions, and that their estimated cost is in its budget.
import { describe, expect, test } from 'vitest';

import { compileCel } from '../../src/cel/compile.js';
import { estimateCost } from '../../src/cel/cost/estimate.js';
import { check } from '../../src/check/check.js';
import { customKind } from '../support/cel.js';
import { freshClient } from '../support/cluster.js';
import { expectVerdict, serverVerdict } from '../support/verdicts.js';

const [int, string] = [{ type: 'integer' }, { type: 'string' }];
const text = (maxLength: number, more = {}) => ({ ...string, maxLength, ...more });
const objectOf = (properties, more = {}) => ({ type: 'object', properties, ...more });
const listOf = (items, maxItems?: number) => ({ type: 'array', items, maxItems });
const mapOf = (additionalProperties, maxProperties?: number) => ({
  type: 'object',
  additionalProperties,
  maxProperties,
});
const ruled = (schema, ...entries) => ({
  ...schema,
  'x-kubernetes-validations': entries.map((entry) => (typeof entry === 'string' ? { rule: entry } : entry)),
});
const crdOf = (a) => customKind(objectOf({ a })).crd;
const AT = 'spec.versions[0].schema.openAPIV3Schema.properties.a';

const SELF = objectOf({
  s: text(50),
  open: string,
  choice: { ...string, enum: ['a', 'ééééééééééé'] },
  n: int,
  either: { 'x-kubernetes-int-or-string': true, maxLength: 20 },
  data: text(300, { format: 'byte' }),
  time: { ...string, format: 'date-time' },
  words: listOf(text(30), 7),
  ints: listOf(int),
  times: listOf({ ...string, format: 'date-time' }),
  ports: listOf(objectOf({ name: text(20), port: int }, { required: ['name', 'port'] })),
  labels: mapOf(text(25), 6),
  flags: mapOf({ type: 'boolean' }),
});

const RULES = `
self.n == 1 || self.n < 2 && !has(self.s) || self.s == oldSelf.s || self.s < self.choice
self.open.matches('^[a-z]+$') && matches(self.open, 'a') && self.s.contains(self.s) && self.s.endsWith(self.choice)
self.ints.all(i, i > 0) && self.times.exists(t, t == self.time)
self.ports.exists_one(p, p.name.startsWith(self.s))
self.flags.all(k, k.matches('a') && self.flags[k])
self.words.all(a, self.words.all(b, a != b)) && self.s in self.words && self.s in self.labels
self.words.filter(w, w != '').map(w, w + 'a')[0].matches('a') && [self.s, 'a'].all(w, w.matches('a'))
self.words.all(i, w, w.matches('a')) && self.labels.exists(k, v, v == self.s) && self.words.existsOne(i, w, i == 1)
self.words.transformList(i, w, w)[0].matches('a') && self.labels.transformMap(k, v, v != '', v) == {'a': self.s}
self.labels.transformMapEntry(k, v, {v: k}).size() == (self.n > 0 ? self.words + self.words : [?self.?s]).size()
(self.s.lowerAscii().trim().replace('a', 'bcd') + self.words.join(', ')).matches('a')
self.s.split('/').all(p, p != '') && self.s.split('/', 3).all(p, true) && self.s.findAll('a+').all(p, true)
self.words.isSorted() && self.words.indexOf('a') < self.s.indexOf('a') && sets.equivalent(self.words, self.words)
self.?s.orValue('a') == self.s && self.?n.optMap(n, n + 1).or(self.?n).hasValue() && self.labels[?'a'] == optional.of('a')
type(self.either) == string ? self.either.matches('a') : self.either < 5 || dyn(self.s) == self.either
bytes(self.s) == self.data && string(self.data).matches('a') && strings.quote(self.s) == '%s, again'.format([self.s])
isIP(self.s) && ip.isCanonical(self.s) && cidr(self.s).containsIP(self.s) && cidr(self.s).containsCIDR(self.s)
quantity(self.s) == quantity(self.s) && url(self.s) == url(self.s) && isSemver(self.s) && format.uri() == format.uuid()
format.dns1123Label().validate(self.s).hasValue()
`
  .trim()
  .split('\n');

test.each(RULES)('the estimate is exact for %s', async (rule) => {
  const { analysis } = compileCel(rule, 'bool', { self: { schema: SELF }, oldSelf: { schema: SELF } });
  const mostRuns = Math.floor(10_000_000 / estimateCost(analysis, SELF, 34).least);
  const inList = (maxItems: number) => crdOf(mapOf(ruled(SELF, rule), maxItems));
  expect(await expectVerdict(inList(mostRuns), undefined)).toEqual([]);
  await expectVerdict(inList(mostRuns + 1), `${AT}.additionalProperties.x-kubernetes-validations[0].rule`);
});

describe('a CRD', () => {
  const quadratic = ruled(listOf(int), 'self.all(a, self.all(b, a <= b))');
  const RULE = 'x-kubernetes-validations[0]';

  test.each([
    ['a quadratic rule on a list with no bound', quadratic, `${RULE}.rule`, /cost of 14,843,395,964,931.*maxItems/],
    [
      'a pattern in a list with no bound',
      listOf(ruled(text(100), 'self.matches("^a+$")')),
      `items.${RULE}.rule`,
      /may run 1,048,576 times/,
    ],
    [
      'a message of no known length',
      ruled(int, { rule: 'true', messageExpression: '"is " + string(self)' }),
      `${RULE}.messageExpression`,
      /has no bound/,
    ],
    [
      'rules that are too costly together',
      ruled(listOf(int), ...Array(12).fill('self.all(a, a > 0)'), 'self.all(a, a + 1 > 0)'),
      'x-kubernetes-validations[12].rule',
      /add up to/,
    ],
  ])('with %s is refused', async (_, schema, path, message) => {
    expect(await expectVerdict(crdOf(schema), `${AT}.${path}`)).toMatchObject([
      { message: expect.stringMatching(message) },
    ]);
  });

  test("pays once for a message, and not for each of a list's items", () =>
    expectVerdict(crdOf(listOf(ruled(text(100), { rule: 'true', messageExpression: 'self + self' }))), undefined));

  test('is unchecked where keelson cannot tell the estimate', async () => {
    const crd = crdOf(ruled(text(5000), 'self.replace(self, self).matches("a")'));
    expect((await serverVerdict(await freshClient(), crd)).outcome).toBe('refused');
    expect(await check([crd])).toMatchObject([{ rule: 'cel-unsupported' }]);
  });

  test('that is already stored keeps its costly rules, and serves its objects', async () => {
    const { crd, object } = customKind(objectOf({ a: quadratic }));
    expect(await check([crd], { against: [crd] })).toEqual([]);
    expect(await check([object({ a: [1, 2] })], { schemas: [crd] })).toMatchObject([{ rule: 'cel' }]);
  });
});

// Each version is that of the oldest real server that took the rule in a new CRD.
test.each([
  ['[?self.?s] == [] && isQuantity(self.s) && self.__namespace__ == 1', 29],
  ['"%s".format([1]) == ""', 30],
  ['sets.contains([1], [1])', 30],
  ['isCIDR(self.s)', 31],
  ['format.named("uri").hasValue()', 32],
  ['self.namespace == 1', 32],
  ['[1].all(i, v, true)', 33],
  ['[1].first().hasValue()', 33],
  ['isSemver(self.s)', 34],
  ['[1].distinct() == [1]', 35],
])('%s needs Kubernetes 1.%i', async (rule, since) => {
  const crd = crdOf(ruled(objectOf({ s: text(9), namespace: int }), rule));
  await expectVerdict(crd, since > 34 ? `${AT}.x-kubernetes-validations[0].rule` : undefined);
  for (const minor of [29, 30, 31, 32, 33, 34]) {
    const errors = (await check([crd], { kubeVersion: `1.${minor}` })).filter(({ severity }) => severity === 'error');
    expect(errors).toMatchObject(
      minor < since ? [{ message: expect.stringContaining(`needs Kubernetes 1.${since}`) }] : [],
    );
  }
});
