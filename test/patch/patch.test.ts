import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { stringifyGoJson } from '../../src/core/json/stringify-json.js';
import {
  applyJsonPatch,
  applyMergePatch,
  createJsonPatch,
  createMergePatch,
  jsonPointer,
  threeWayMergePatch,
  threeWayStrategicPatch,
} from '../../src/entry/patch.js';
import { jsonData, seeded } from '../support/properties.js';

describe('createJsonPatch', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ name, image: `${name}:1` }));
  const numbers = Array.from({ length: 3000 }, (_, index) => index);

  test.each([
    ['equal values', { a: 1, b: [2n ** 60n] }, { b: [2n ** 60n], a: 1n, c: undefined }, []],
    ['an escaped key', { 'a/~': 1 }, { 'a/~': null }, [{ op: 'replace', path: '/a~1~0', value: null }]],
    ['a Date', {}, { at: new Date(0) }, [{ op: 'add', path: '/at', value: '1970-01-01T00:00:00.000000Z' }]],
    ['a large integer', [2n ** 60n], [2n ** 60n + 1n], [{ op: 'replace', path: '/0', value: 2n ** 60n + 1n }]],
    ['an inserted item', [b, c], [a, b, c], [{ op: 'add', path: '/0', value: a }]],
    ['a removed item', [a, b, c], [a, c], [{ op: 'remove', path: '/1' }]],
    [
      'an insertion and an edit',
      [b, c],
      [a, b, { ...c, image: 'c:2' }],
      [
        { op: 'add', path: '/0', value: a },
        { op: 'replace', path: '/2/image', value: 'c:2' },
      ],
    ],
    [
      'both ends of a long list',
      numbers,
      [...numbers.slice(1), -1],
      [
        { op: 'remove', path: '/0' },
        { op: 'add', path: '/2999', value: -1 },
      ],
    ],
  ])('names only what differs: %s', (_, before, after, patch) => {
    expect(createJsonPatch(before, after)).toEqual(patch);
  });

  test('patches lists that differ too much to be aligned', () => {
    const after = numbers.slice(500).map((number) => -number);
    expect(applyJsonPatch(numbers, createJsonPatch(numbers, after))).toEqual(after);
    expect(applyJsonPatch(after, createJsonPatch(after, numbers))).toEqual(numbers);
  });

  test('gives a patch that leads from any value to any other', () => {
    // Few distinct keys and items make the two values overlap.
    const alike = jsonData(fc.constantFrom('a', 'b'), fc.constantFrom('name', '', '~/', '0', '-', '__proto__'));
    const value = fc.oneof(jsonData().value, alike.mapping, fc.array(alike.value, { maxLength: 12 }));
    fc.assert(
      fc.property(value, value, (before, after) => {
        expect(stringifyGoJson(applyJsonPatch(before, createJsonPatch(before, after)))).toBe(stringifyGoJson(after));
        expect(createJsonPatch(before, before)).toEqual([]);
      }),
      seeded(1000),
    );
  });
});

describe('JSON patch', () => {
  test('applies each operation, and changes no argument', () => {
    const document = Object.freeze({ a: Object.freeze([1, 2]), 'b/~': 9007199254740993n });
    const result = applyJsonPatch(document, [
      { op: 'test', path: jsonPointer('b/~'), value: 9007199254740993n },
      { op: 'copy', from: '/a', path: '/c' },
      { op: 'add', path: '/a/-', value: new Date(0) },
      { op: 'remove', path: '/a/0' },
      { op: 'replace', path: '/c/1', value: null },
      { op: 'move', from: '/b~1~0', path: '/d' },
    ]);
    expect(result).toEqual({ a: [2, '1970-01-01T00:00:00.000000Z'], c: [1, null], d: 9007199254740993n });
  });

  test.each([
    [{ op: 'remove', path: '/constructor' }, '(remove /constructor) finds nothing'],
    [{ op: 'add', path: '/__proto__/x', value: 1 }, '(add /__proto__/x) finds no mapping or list at /__proto__'],
    [{ op: 'add', path: '/a/2', value: 1 }, '(add /a/2) is past the end of a list of 1'],
    [{ op: 'move', from: '/a', path: '/a/0' }, '(move /a/0) moves a value into itself'],
    [{ op: 'replace', path: '/b', value: 1 }, '(replace /b) finds nothing'],
    [{ op: 'remove', path: '/a/-1' }, '(remove /a/-1) needs an index'],
    [{ op: 'test', path: '/b', value: null }, '(test /b) finds nothing'],
    [{ op: 'add', path: '/b' }, '(add /b) needs a "value"'],
  ])('names the operation that fails: %j', (operation, message) => {
    expect(() => applyJsonPatch({ a: [0] }, [operation])).toThrow(`JSON patch operation 1 ${message}`);
  });
});

describe('merge patch', () => {
  test('deletes with null, merges mappings and replaces lists', () => {
    const patched = applyMergePatch(
      { a: 1, b: { c: 1, d: [1, 2] }, e: 'x' },
      { a: null, b: { d: [null] }, e: { f: null } },
    );
    expect(patched).toEqual({ b: { c: 1, d: [null] }, e: {} });
  });

  test('a created patch turns one object into the other', () => {
    const { mapping } = jsonData(fc.constantFrom('a', 'b', '__proto__', 'toString'));
    const withoutNulls = mapping.map((value) => applyMergePatch({}, value));
    fc.assert(
      fc.property(mapping, withoutNulls, (before, after) => {
        expect(applyMergePatch(before, createMergePatch(before, after))).toEqual(after);
        expect(createMergePatch(before, before)).toEqual({});
      }),
      seeded(1000),
    );
  });

  test('a three-way patch undoes drift, removes what left the file, and spares what others added', () => {
    const versions = { original: { s: { a: 1, b: 2 } }, modified: { s: { a: 1 } }, live: { s: { a: 5, b: 2, c: 3 } } };
    expect(threeWayMergePatch(versions)).toEqual({ s: { a: 1, b: null } });
  });
});

test('a strategic patch that replaces a list is tied to the live version', () => {
  const rules = { merge: true, mergeKey: 'name', distinctBy: [], field: () => rules };
  const object = (resourceVersion, ...values) => ({
    metadata: { resourceVersion },
    env: values.map((value) => ({ name: 'A', value })),
  });
  const versions = {
    original: object('1', 'a', 'b'),
    modified: object(undefined, 'a', 'c'),
    live: object('7', 'a', 'b'),
  };
  expect(threeWayStrategicPatch(versions, rules)).toEqual({
    metadata: { resourceVersion: '7' },
    env: [...versions.modified.env, { $patch: 'replace' }],
  });
});
