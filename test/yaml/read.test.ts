import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { isManifestError } from '../../src/entry/index.js';
import { parse, parseAll } from '../../src/entry/yaml.js';
import { awkwardText, seeded } from '../support/properties.js';

const asKustomize = (text) => parse(text, { dialect: 'kustomize' });

test.each([
  ['True', true],
  ['tRue', 'tRue'],
  ['~', null],
  ['0b11', 3],
  ['-0x1F', -31],
  ['+1', 1],
  ['.5', 0.5],
  ['1.10', 1.1],
  ['-0.0', 0],
  ['1e999', '1e999'],
  ['18446744073709551615', 18446744073709551615n],
  ['18446744073709551616', 2 ** 64],
  ['-9223372036854775808', -9223372036854775808n],
  ['2001-01-01T10:00:00Z', '2001-01-01T10:00:00Z'],
  ['!!str 1', '1'],
  ['!!int "1"', 1],
  ['!Ref 12', '12'],
  ['!!binary aGk=', 'hi'],
])('both dialects read %s alike', (text, value) => {
  expect([parse(`k: ${text}`).k, asKustomize(`k: ${text}`).k]).toEqual([value, value]);
});

describe('the dialects differ', () => {
  test('on yes and off, as values and as keys', () => {
    expect(parse('y: off')).toEqual({ true: false });
    expect(asKustomize('y: off')).toEqual({ y: 'off' });
  });

  test('on a duplicate key', () => {
    const warnings = [];
    expect(parse('a: 1\na: 2', { file: 'f', onWarning: ({ message }) => warnings.push(message) })).toEqual({ a: 2 });
    expect(warnings).toEqual(['f:2: the key "a" appears twice in one mapping; the later one wins']);
    expect(() => asKustomize('a: 1\na: 2')).toThrow('line 2, column 1: the key "a" appears twice');
  });

  test('on a key before a merge', () => {
    const text = '{a: own, <<: [{a: first, b: first, c: first}, {b: second}], c: own}';
    expect(parse(text)).toEqual({ a: 'first', b: 'first', c: 'own' });
    expect(asKustomize(text)).toEqual({ a: 'own', b: 'first', c: 'own' });
  });
});

test.each([
  ['a:\n  b: "x\ny"', { a: { b: 'x y' } }],
  ['a:\n  b: [\n1,\n\t2]', { a: { b: [1, 2] } }],
  ['a: "x"#comment', { a: 'x' }],
  ['a: |#comment\n  x\n', { a: 'x\n' }],
  ['a: "it\\\'s"', { a: "it's" }],
  ['a: [-, b]', { a: ['-', 'b'] }],
  ['a:\tb', { a: 'b' }],
])('reads %j, as Go does', (text, value) => {
  expect(parse(text)).toEqual(value);
});

test('reads all valid JSON, and JSON objects that follow one another', () => {
  expect(parseAll('{"a"\n:\t"\\/\\ud83d\\ude00\x7f\x85\u2028 "}\n{"b": 1e2}{}')).toEqual([
    { a: '/😀\x7f\x85\u2028 ' },
    { b: 100 },
    {},
  ]);
});

test('a file reads the same however it was saved', () => {
  const text = '# é\na: |\n  one\n  two\nb: "x\n  y"\n---\nc: 日本\n';
  const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');
  const saved = [
    text.replaceAll('\n', '\r\n'),
    Buffer.from(`\ufeff${text}`),
    utf16,
    Buffer.from(utf16).swap16(),
    text.trimEnd(),
    text.replace('---', '\ufeff---'),
  ];
  for (const input of saved) expect(parseAll(input)).toEqual([{ a: 'one\ntwo\n', b: 'x y' }, { c: '日本' }]);
  expect(() => parse(Buffer.from('a: é', 'latin1'), { file: 'f' })).toThrow('f:1: not valid UTF-8 text');
});

test('an alias is a copy, and does not reach into the next document', () => {
  const { a, b } = parse('a: &x {k: 1}\nb: *x');
  expect(b).toEqual(a);
  expect(b).not.toBe(a);
  expect(() => parseAll('a: &x 1\n---\nb: *x')).toThrow('line 3, column 4: this alias has no anchor');
});

test('__proto__ is an ordinary key', () => {
  expect(Object.entries(parse('__proto__: {a: 1}'))).toEqual([['__proto__', { a: 1 }]]);
});

test.each([
  ['a:\n\tb: hunter2', '2:1: a tab cannot indent'],
  ['a: 1\nb: "hunter2\nc: 3', '2:4: this quote is never closed'],
  ['a: [hunter2,\n  2', '1:4: this bracket is never closed'],
  ['a: hunter2: x', '1:11: a key cannot stand here'],
  ['a:\n    b: "x"\n  c: hunter2', '3:3: the indentation of this line'],
  ['a: 1\nb:hunter2\n', '2:1: expected "key: value"'],
  ['  a: 1\nb: hunter2', '2:1: this belongs to no value above it'],
  ['a: *hunter2', '1:4: this alias has no anchor'],
  ['a: &x [*x]', '1:8: this alias refers to a value that contains it'],
  ['a: "\\hunter2"', '1:5: unknown escape'],
  ['a: {{ hunter2 }}', '1:5: a mapping cannot be a key'],
  ['a: !!int hunter2', '1:1: this value is not a valid !!int'],
  ['a: .inf', '1:1: JSON cannot hold .inf'],
  ['a: hunter2\x1b', '1:11: the character U+001B'],
  ['a: 1\n---\nb: hunter2', '3:1: expected one document'],
])('names the place in %j, and quotes no value', (text, message) => {
  expect(() => parse(text, { file: 'f' })).toThrow(`f:${message}`);
  expect(() => parse(text)).not.toThrow('hunter2');
});

describe('limits', () => {
  test.each([
    ['brackets', (levels) => '['.repeat(levels) + ']'.repeat(levels)],
    ['dashes', (levels) => `${'- '.repeat(levels)}x`],
    [
      'aliases',
      (levels) =>
        `- &a ${'['.repeat(250)}${']'.repeat(250)}\n- ${'['.repeat(levels - 251)}*a${']'.repeat(levels - 251)}`,
    ],
  ])('nesting by %s', (_, nested) => {
    expect(parse(nested(500))).toBeInstanceOf(Array);
    expect(() => parse(nested(501))).toThrow('limit of 500 levels');
  });

  test('an alias bomb', () => {
    const levels = Array.from({ length: 30 }, (_, level) => `- &a${level + 1} [*a${level}, *a${level}, *a${level}]`);
    expect(() => parse(['- &a0 x', ...levels].join('\n'))).toThrow('limit of 1,000,000 nodes');
    expect(() => parse(`- &a ${'x'.repeat(1e6)}\n${'- *a\n'.repeat(300)}`)).toThrow('more text than the limit');
  });
});

test('any text gives data or a ManifestError', () => {
  const outcome = (pieces) => {
    try {
      return Array.isArray(parseAll(pieces.join('')));
    } catch (error) {
      return isManifestError(error) && error.line > 0;
    }
  };
  expect(fc.check(fc.property(fc.array(awkwardText), outcome), seeded(5000)).counterexample).toBeNull();
});

test('a mistaken argument is refused', () => {
  expect(() => parse('a', { dialect: 'kubctl' })).toThrow('dialect must be "kubectl" or "kustomize"');
  expect(() => parse(undefined)).toThrow('parse needs text or bytes');
});

test('a no-break space is named where it causes a fault', () => {
  for (const text of ['a:\xa0b\nc: d', 'c: d\na:\xa0b\ne: f', 'a:\n\xa0 - b\n  - c'])
    expect(() => parse(text), text).toThrow('no-break space');
  expect(() => parse('a: b\xa0c: d')).toThrow(/holds ": "$/);
});

test('a comment in the style of JavaScript is named where it breaks JSON', () => {
  for (const text of [
    '// Mine.\n{\n  "a": 1\n}',
    '{\n  /* Mine. */\n  "a": 1\n}',
    '{\n  "a": "b", // Mine.\n  "c": 1\n}',
  ])
    expect(() => parse(text), text).toThrow('comments that start with //');
  for (const text of ['a: |\n  // Code.\nb: c: d', '{"a": "https://b" "c": 1}'])
    expect(() => parse(text), text).toThrow(/^[^/]*$/);
});

describe('an anchor that nothing uses', () => {
  const warningsOf = (text, dialect) => {
    const warnings = [];
    parseAll(text, { file: 'f', dialect, onWarning: ({ message }) => warnings.push(message) });
    return warnings;
  };

  test.each([
    ['a: 1\npassword: &hunter2\nb: 2', 2],
    ['password: &hunter2 # Mine.', 1],
    ['args:\n- x\n- &hunter2\n- y', 3],
    ['{a: &hunter2, b: 1}', 1],
    ['password: &hunter2?more', 1],
    ['a: &hunter2\nb: &hunter2 x\nc: *hunter2', 1],
    ['a: &hunter2\n---\nb: &hunter2\nc: *hunter2', 1],
  ])('is warned of, without its name, where it has taken text: %j', (text, line) => {
    for (const dialect of ['kubectl', 'kustomize']) {
      const warnings = warningsOf(text, dialect);
      expect(warnings).toEqual([expect.stringMatching(new RegExp(`^f:${line}: .*anchor`))]);
      expect(warnings[0]).not.toContain('hunter2');
    }
  });

  test.each(['a: &x text', 'a: &x ""', 'a: &x null', 'a: &x\n  b: 1', 'a: &x\n- 1', 'a: &x\n  text', 'a: &x\nb: *x'])(
    'is no concern in %j',
    (text) => expect(warningsOf(text)).toEqual([]),
  );
});
