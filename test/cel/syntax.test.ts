import { expect, test } from 'vitest';

import { compileCel } from '../../src/cel/compile.js';

function faultOf(expression: string) {
  try {
    return void compileCel(expression, 'bool', { self: {} });
  } catch (error) {
    return error;
  }
}

test.each([
  'self.?a.b[?"c"].orValue(1) == 1',
  '[?self.?a, 1] == [] && {?"a": self.?a, "b": 2} == {}',
  'self.all(trueCount, trueCount.size( ) > 0) // a comment',
  String.raw`self == "a.?b [? // \" (" || self == r'\d'`,
  'self.namespace == self.__if__',
])('%s has no fault', (expression) => {
  expect(faultOf(expression)).toBeUndefined();
});

test.each([
  ['', 'it is empty'],
  ['self.a = 1', 'there is a syntax error at `= 1`'],
  ['self.a == 1 &&', 'there is a syntax error in or after `&&`'],
  ['has(self.a', 'a bracket is not closed at `(self.a`'],
  ['self.a[0)', 'no bracket of this kind is open at `)`'],
  [String.raw`self.matches("\d")`, 'a string has no end, or a bad escape, at `"\\d")`'],
  ['has(self)', 'has() takes one field, as in has(self.name)'],
  ['self.all(a.b, true)', 'all() must start with a new name for each of its variables'],
  ['f(1, ?2)', 'an argument cannot start with "?"'],
])('%j is refused with its cause', (expression, message) => {
  expect(faultOf(expression)).toMatchObject({ message, isCertain: true });
});

test.each([
  ['length', `"${'a'.repeat(100_000)}"`],
  ['brackets', `${'('.repeat(101)}1${')'.repeat(101)}`],
  ['sums', `${'1+'.repeat(5000)}1`],
  ['conditions', `${'a?b:'.repeat(5000)}1`],
  ['selections', `a${'.b'.repeat(5000)}`],
  ['selections in a macro', `a.all(x, a${'.b'.repeat(5000)})`],
])("an expression beyond keelson's limit on %s is not called wrong", (_, expression) => {
  expect(faultOf(expression)).toMatchObject({ isCertain: false });
});
