import { runInNewContext } from 'node:vm';

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { stringifyGoJson } from '../../src/core/json/stringify-json.js';
import { parseJson, parseQuantity, stringifyJson } from '../../src/entry/index.js';
import { jsonData, seeded } from '../support/properties.js';

describe('stringifyJson', () => {
  test('writes a Date with six fractional digits, whatever its realm or class', () => {
    class Padded extends Date {
      toISOString() {
        return super.toISOString().replace('Z', '000Z');
      }
    }
    const dates = [new Date(120), new Padded(120), runInNewContext('new Date(120)')];
    expect(dates.map((date) => stringifyJson(date))).toEqual(Array(3).fill('"1970-01-01T00:00:00.120000Z"'));
  });

  test('keeps null and empty values, and drops only undefined keys', () => {
    expect(stringifyJson({ a: null, b: {}, c: [], d: '', e: undefined })).toBe('{"a":null,"b":{},"c":[],"d":""}');
  });

  test('honours toJSON, and allows one value in two places', () => {
    const shared = { memory: parseQuantity('1.5Gi') };
    expect(stringifyJson([shared, shared])).toBe('[{"memory":"1536Mi"},{"memory":"1536Mi"}]');
  });

  test('indents as JSON.stringify does', () => {
    const value = { a: [1, { b: [] }], c: {} };
    expect(stringifyJson(value, { indent: 2 })).toBe(JSON.stringify(value, null, 2));
  });

  const cycle = {};
  cycle.self = cycle;
  test.each([
    [NaN, ' is NaN'],
    [-Infinity, ' is -Infinity'],
    [new Date('nonsense'), ' is an invalid Date'],
    [new Date('+010000-01-01'), ' is a Date outside the years 0 to 9999'],
    [runInNewContext('new Map()'), ' is an instance of Map'],
    [Buffer.from('x'), ' is an instance of Uint8Array'],
    [Promise.resolve(), ' is an instance of Promise'],
    [() => {}, ' is a function'],
    [undefined, ' is undefined'],
    ['\ud83d', ' is text with half of a surrogate pair'],
    [cycle, '.self is a cycle'],
  ])('names the path of what JSON cannot hold: %#', (value, ending) => {
    expect(() => stringifyJson({ spec: { 'a/b': [0, value] } })).toThrow(
      `spec["a/b"][1]${ending}, which JSON cannot hold`,
    );
  });
});

describe('parseJson', () => {
  test.each([
    ['9007199254740991', 9007199254740991],
    ['9007199254740992', 9007199254740992n],
    ['-9007199254740993', -9007199254740993n],
    ['1234567890123456.5', 1234567890123456.5],
    ['"9007199254740993"', '9007199254740993'],
  ])('reads %s at every alignment', (text, value) => {
    for (let padding = 0; padding < 34; padding++) {
      expect(parseJson(' '.repeat(padding) + text)).toBe(value);
      expect(parseJson(`{"${'k'.repeat(padding)}":[${text}]}`)['k'.repeat(padding)][0]).toBe(value);
    }
  });

  test.each(['1', '9007199254740993'])('keeps odd keys as own keys, beside %s', (number) => {
    const text = `{"__proto__":{"polluted":${number}},"constructor":null,"$ref":"x"}`;
    expect(Object.getPrototypeOf(parseJson(text))).toBe(Object.prototype);
    expect(stringifyJson(parseJson(text))).toBe(text);
  });

  test('does not quote malformed text', () => {
    expect(() => parseJson('{"password": hunter2}')).toThrow(/^the text is not valid JSON( at position \d+)?$/);
  });
});

test('nesting is allowed to 500 levels in both directions, and refused past that', () => {
  const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
  expect(stringifyJson(parseJson(nested(500)))).toBe(nested(500));
  expect(() => parseJson(nested(501))).toThrow('limit of 500 levels');
  expect(() => stringifyJson(JSON.parse(nested(501)))).toThrow('limit of 500 levels');
});

test("Go's JSON has keys in byte order and escapes for HTML", () => {
  expect(stringifyGoJson({ '😀': 1, '\uffff': 2, 9: '<&>', 10: '\u2028' })).toBe(
    '{"10":"\\u2028","9":"\\u003c\\u0026\\u003e","\uffff":2,"😀":1}',
  );
});

test('any data survives the round trip', () => {
  fc.assert(
    fc.property(jsonData().value, (value) => {
      expect(parseJson(stringifyJson(value))).toEqual(value);
    }),
    seeded(500),
  );
});
