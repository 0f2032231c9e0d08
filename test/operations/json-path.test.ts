import { expect, test } from 'vitest';

import { hasCondition, hasValue, jsonPath, jsonPathTemplate } from '../../src/entry/operations.js';
import { sorterBy } from '../../src/operations/sort.js';

const document = {
  'a.b': 'dotted',
  big: 9007199254740993n,
  items: [
    { name: 'a', size: 1, tags: [], on: true },
    { name: 'b)', size: 2.5, tags: ['x', 'y'], on: false, spare: null },
    { name: 'c', size: 9007199254740993n, tags: ['z'] },
  ],
};

test.each([
  [String.raw`{.a\.b} {['a\.b']} {.big}`, 'dotted dotted 9007199254740993'],
  ['{.items[*].tags[*]}', 'x y z'],
  ['{.items[-1].name}|{.items[:2].name}|{.items[::2].name}|{.items[2,0].name}|{.items[].name}', 'c|a b)|a c|c a|a'],
  ['{.items[?(@.name=="b)")].size} {.items[?(@.size >= 2)].name} {.items[?(@.on==true)].name}', '2.5 b) c a'],
  ['{.items[?(@.size==9007199254740993)].name}{.items[?(@.size==9007199254740992)].name}', 'c'],
  ['{..tags}', '[] ["x","y"] ["z"]'],
  ['{range .items[*]}{.name}:{range .tags[*]}{@},{end};{end}', 'a:;b):x,y,;c:z,;'],
  [String.raw`{"\t\x41\u00e9\101\\"}{'}'}`, '\tAéA\\}'],
  ['{.items[1].spare}{.constructor}{.items.length}{.__proto__}', 'null'],
])('%s', (template, text) => {
  expect(jsonPathTemplate(template)(document)).toBe(text);
});

test.each([
  ['{.items[0}', 'column 10: expected "]"'],
  ['{.items', 'column 8: expected "}"'],
  ['{items}', 'column 2: expected a dot before a field'],
  ['{.items[?(@.name==a)]}', 'column 19: expected a dot before a field, or quotes'],
  ['{.items[?(@.name=~"a")]}', 'column 17: there are no regular expressions'],
  ['x{end}', 'column 2: this {end} has no {range}'],
  ['{"\\q"}', 'column 3: there is no escape'],
  ['{.items[3]}', 'column 9: this is out of bounds for a list of 3'],
  ['{.big[0]}', 'column 7: this needs a list, and found a number'],
  ['{.items[?(@.name>1)]}', 'column 8: > cannot compare a string with a number'],
  ['{range @}'.repeat(600), 'nested deeper than the limit of 500 levels'],
])('%s points at its fault', (template, message) => {
  expect(() => jsonPathTemplate(template)(document)).toThrow(message);
});

test('one path needs neither its braces nor its first dot', () => {
  for (const path of ['items[0].name', '.items[0].name', '{items[0].name}', '{$.items[0].name}'])
    expect(jsonPath(path)(document)).toEqual(['a']);
  expect(() => jsonPath('{.a}{.b}')).toThrow('column 5: expected the end of the path');
});

test('sorting goes by the size of quantities and numbers, and by the bytes of other text', () => {
  const sorted = (...values) => sorterBy('v')(values, (v) => (v === undefined ? {} : { v }));
  expect(sorted('1Gi', '40Mi', undefined, '100Mi')).toEqual([undefined, '40Mi', '100Mi', '1Gi']);
  expect(sorted(9007199254740993n, 10, null, 9.5)).toEqual([null, 9.5, 10, 9007199254740993n]);
  expect(sorted('a9', 'a10', 'B')).toEqual(['B', 'a10', 'a9']);
  expect(() => sorted(1, 'a')).toThrow('must find only text or only numbers');
});

test('a condition counts only for the current generation', () => {
  const at = (generation, status) => ({ metadata: { generation }, status });
  const conditions = [null, { type: 'Ready', status: 'True' }];
  expect(hasCondition('ready')(at(2, { conditions }))).toBe(true);
  expect(hasCondition('Ready', 'false')(at(2, { conditions }))).toBe(false);
  expect(hasCondition('Ready')(at(2, { conditions, observedGeneration: 1 }))).toBe(false);
  expect(hasCondition('Ready')(at(2, null))).toBe(false);
});

test('a value is compared as text, and must be the only one', () => {
  expect(
    [hasValue('.big', '9007199254740993'), hasValue('.big', 1), hasValue('.big'), hasValue('.no')].map((each) =>
      each(document),
    ),
  ).toEqual([true, false, true, false]);
  expect(hasValue('.items[7].name')(document)).toBe(false);
  expect(() => hasValue('.items[*].name', 'a')(document)).toThrow('finds more than one value');
});
