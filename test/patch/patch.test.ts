import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import {
  applyJsonPatch,
  applyMergePatch,
  createMergePatch,
  jsonPointer,
  threeWayMergePatch,
  threeWayStrategicPatch,
} from '../../src/entry/patch.js';
import { jsonData, seeded } from '../support/properties.js';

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
