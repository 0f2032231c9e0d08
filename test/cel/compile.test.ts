// What no API server can confirm: values with no schema, keelson's messages, and keelson's limits.
import { describe, expect, test } from 'vitest';

import { CelContext, compileCel } from '../../src/cel/compile.js';
import { SCHEMA } from './sample.js';

const outcomeOf = (expression: string, self = {}) => compileCel(expression, 'bool', { self: {} }).evaluate({ self });
const TRUE = { state: 'evaluated', value: true };

describe('an object with no schema', () => {
  const self = {
    metadata: { namespace: 'shop', labels: { 'a.b/c': 'd', a__dot__b: 'e' } },
    status: { replicas: 2, load: 0.5, ready: true, reason: null, conditions: [{ type: 'Ready', status: 'True' }] },
  };

  test.each([
    'self.status.ready',
    '2 in [1, self.status.replicas]',
    'self.status.replicas % 2 == 0 && self.status.replicas == 2.0 && self.status.load < 1',
    'self.status.conditions.exists(c, c.type == "Ready" && c.status == "True")',
    'self.metadata.namespace == "shop" && self.metadata.labels["a.b/c"] == "d" && self.metadata.labels.a__dot__b == "e"',
    '!has(self.status.reason) && !has(self.status.__proto__) && self.?spec.paused.orValue(true)',
  ])('%s holds', (expression) => expect(outcomeOf(expression, self)).toEqual(TRUE));

  test.each([
    ['self.spec.replicas == 2', 'missing'],
    ['self.status.reason == "Done"', 'missing'],
    ['self.status.conditions[1].type == "Ready"', 'missing'],
    ['self.status.conditions.all(c, c.reason == "Done") && self.status.ready', 'missing'],
    ['self.metadata.labels["x"] == "y"', 'missing'],
    ['self.status.replicas > "1"', 'failed'],
    ['self.status.replicas / 0 == 1', 'failed'],
    ['self.status.replicas', 'failed'],
    ['self.status.replicas && true', 'failed'],
  ])('%s is %s', (expression, state) => expect(outcomeOf(expression, self).state).toBe(state));

  test('one program serves many objects', () => {
    const { evaluate } = compileCel('self.map(x, x + 1) == [2]', 'bool', { self: {} });
    expect([[1], [2], [1]].map((each) => evaluate({ self: each }))).toEqual([TRUE, { ...TRUE, value: false }, TRUE]);
  });
});

test.each([
  ['slef.int > 0', 'there is no variable "slef"; did you mean "self"?'],
  ['self.text.startswith("a")', 'there is no method "startswith"; did you mean "startsWith"?'],
  ['isUrl(self.text)', 'there is no function "isUrl"; did you mean "isURL"?'],
  ['self.word.size() > 0', 'the schema has no field "word"; did you mean "words"?'],
  ['self.text.length > 0', 'a value of type string has no field "length"'],
  ['self.text.split(1) == []', 'there is no function string.split(int)'],
  ['self.int + self.ints == 1', 'the operator + does not take int and list(int)'],
  ['self.int.all(x, true)', 'a macro needs a list or a map, and got int'],
  ['self.int.orValue(1) == 1', 'orValue() needs an optional, such as self.?name, and got int'],
  ['self.text.matches("(")', 'a regular expression is not valid: missing closing )'],
  ['self.count', 'its result is of type dyn, and must be a bool; compare it with true'],
  ['self.?yes', 'its result is of type optional(bool), and must be a bool'],
])('%s does not compile', (expression, message) => {
  expect(() => compileCel(expression, 'bool', { self: { schema: SCHEMA } })).toThrow(message);
});

// Kubernetes 1.34 runs these in stored rules, but accepts none of them in a new CRD.
test.each([
  '[3, 1, 2].sort() == [1, 2, 3] && ["bb", "c", "aa"].sortBy(s, s.size()) == ["c", "bb", "aa"]',
  '[1, 2, 1].distinct() == [1, 2] && [1, 2].reverse() == [2, 1] && lists.range(4).slice(1, 3) == [1, 2]',
  '[[1], [2, 3]].flatten() == [1, 2, 3] && [[[1]], [[2]]].flatten(2) == [1, 2]',
])('%s holds', (expression) => expect(outcomeOf(expression)).toEqual(TRUE));

test('two groups of a pattern may have one name, as in Go', () => {
  expect(outcomeOf('"xy(?P<".matches("(?P<a>x)(?P<a>y)[(?P<b>]{4}")')).toEqual(TRUE);
});

test('a named time zone follows its daylight saving', () => {
  const hours = '["2024-01-01T12:00:00Z", "2024-07-01T12:00:00Z"].map(t, timestamp(t).getHours("America/New_York"))';
  expect(outcomeOf(`${hours} == [7, 8]`)).toEqual(TRUE);
});

describe('the cost limit', () => {
  const self = { list: Array.from({ length: 1000 }, (_, index) => index), text: 'a'.repeat(100_000) };
  const looped = (body: string) => `self.list.all(a, self.list.all(b, self.list.all(c, ${body})))`;
  const doubled = (seed: string, step: string) => `[${seed}]${`.map(x, ${step})`.repeat(60)}`;

  test.each([
    ['loops', looped('true')],
    ['errors that a loop absorbs', looped('self.none || dyn(c)')],
    ['a string that doubles', `${doubled('"a"', 'x + x')}.size() > 0`],
    ['a list that doubles', `${doubled('[1]', 'x + x')}.size() > 0`],
    ['the equality of shared parts', `${doubled('dyn(1)', 'dyn([x, x])')}.all(y, y == y)`],
    ['the printing of shared parts', `"%s".format([${doubled('dyn(1)', 'dyn([x, x])')}]) == ""`],
    ['a replacement', 'self.text.replace("a", self.text) == ""'],
    ['a separator', 'self.list.map(x, "").join(self.text) == ""'],
    ['a range', 'lists.range(9000000000).size() > 0'],
    ['a search that starts again', 'self.text.findAll("a*b|a").size() > 0'],
    ['ever new patterns', looped(String.raw`!"".matches(r"(?i)[A-\x{1E942}]" + string(c))`)],
  ])('stops %s, and `|| true` does not hide that', (_, expression) => {
    expect(outcomeOf(`(${expression}) || true`, self)).toEqual({
      state: 'undecided',
      problem: "it costs more than keelson's limit",
    });
  });

  test('lets a pattern that would backtrack, and a long map(), run', () => {
    expect(outcomeOf('!(self.text + "!").matches("^(a+)+$")', self)).toEqual(TRUE);
    expect(outcomeOf('lists.range(30000).map(x, x)[29999] == 29999')).toEqual(TRUE);
  });

  test('is also shared by the evaluations on one object', () => {
    const { evaluate } = compileCel('self.text.contains(self.text.substring(99200))', 'bool', { self: {} });
    const context = new CelContext();
    const states = Array.from({ length: 15 }, () => evaluate({ self }, context).state);
    expect([states[0], states.at(-1), evaluate({ self }).state]).toEqual(['evaluated', 'undecided', 'evaluated']);
  });

  test('refuses to compile a type that doubles', () => {
    expect(() => outcomeOf(`${doubled('1', '{x: x}')}.size() > 0`)).toThrow("it nests deeper than keelson's limit");
  });
});
