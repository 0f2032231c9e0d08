import fc from 'fast-check';
import { load, YAML11_SCHEMA } from 'js-yaml';
import { expect, test } from 'vitest';

import { parse, stringify, stringifyAll } from '../../src/entry/yaml.js';
import { awkwardText, jsonData, seeded } from '../support/properties.js';

test('lays out collections as Go does', () => {
  expect(stringifyAll([{ a: [[1, 2], { b: {}, c: [] }], d: { e: null } }, 'x'])).toBe(
    'a:\n- - 1\n  - 2\n- b: {}\n  c: []\nd:\n  e: null\n---\nx\n',
  );
  expect(stringifyAll([])).toBe('');
});

test('sorts keys in the natural order', () => {
  const keys = '_z ~x 9 10 B a-b a.b a/b a_b a1 a2 a02 a10 aB b'.split(' ');
  const written = stringify(Object.fromEntries(keys.toReversed().map((key) => [key, 0])));
  expect(written.replaceAll('"', '')).toBe(keys.map((key) => `${key}: 0\n`).join(''));
});

test.each([
  [123456.5, '123456.5'],
  [1234567.5, '1.2345675e+06'],
  [0.00001, '1e-05'],
  [1e6, '1000000'],
  [1e20, '1e+20'],
  [9007199254740993n, '9007199254740993'],
  [new Date(0), '"1970-01-01T00:00:00.000000Z"'],
  ['', '""'],
  ['n', '"n"'],
  ['089', '"089"'],
  ['8080:53', '"8080:53"'],
  ['80:80', '80:80'],
  ['2001-02-28', '"2001-02-28"'],
  ['2001-02-29', '2001-02-29'],
  ['*', "'*'"],
  ["it's: here", "'it''s: here'"],
  ['-a', '-a'],
  ['a\tb😀', '"a\\tb\\U0001F600"'],
  ['a\nb', '|-\n  a\n  b'],
  [' a\n\n', '|2+\n   a\n'],
  ['a \nb', '"a \\nb"'],
  [`${'x'.repeat(77)} y z`, `${'x'.repeat(77)} y\n  z`],
  [`\t${'x'.repeat(80)}  y`, `"\\t${'x'.repeat(80)}\n  \\ y"`],
])('writes value %#', (value, text) => {
  expect(stringify({ k: value })).toBe(`k: ${text}\n`);
});

test('writes a long key after a question mark, and keeps << from becoming a merge', () => {
  expect(stringify({ ['k'.repeat(129)]: [1] })).toBe(`? ${'k'.repeat(129)}\n: - 1\n`);
  expect(parse(stringify({ '<<': { a: 1 } }))).toEqual({ '<<': { a: 1 } });
});

test.each(['kubectl', 'kustomize'])('any data survives the round trip, read as %s does', (dialect) => {
  const text = fc.oneof(awkwardText, fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(jsonData(text).value, (value) => {
      expect(parse(stringify(value), { dialect })).toEqual(value);
    }),
    seeded(2000),
  );
});

test('an independent parser reads each string back', () => {
  // U+2028 is a line break only in YAML 1.1, and js-yaml has number forms of its own, so a letter goes in each string.
  const text = fc.tuple(awkwardText, awkwardText).map((parts) => parts.join('q').replaceAll('\u2028', ''));
  fc.assert(
    fc.property(text, (value) => {
      expect(load(stringify({ k: [value] }), { schema: YAML11_SCHEMA })).toEqual({ k: [value] });
    }),
    seeded(2000),
  );
});
