import { expect, test } from 'vitest';

import { formatSelector, matchesSelector, parseSelector } from '../../src/entry/index.js';
import { freshClient } from '../support/cluster.js';
import { ConfigMap, named } from '../support/objects.js';

test('selects what the API server selects, before and after formatting', async () => {
  const kube = await freshClient();
  const labelSets = [{}, { a: '' }, { a: 'x' }, { a: 'y', 'p.example/b': '7' }, { in: 'notin', 'p.example/b': '12' }];
  for (const [index, labels] of labelSets.entries())
    await kube.create(named(ConfigMap, `c${index}`, { metadata: { labels } }));

  const selectors = [
    '',
    'a',
    '!a',
    'a=',
    'a==x',
    'a != x',
    'a in (x, y)',
    'a in ()',
    'a notin (,x)',
    'a,a!=y',
    'in in (notin)',
  ];
  for (const selector of [...selectors, 'p.example/b>7', 'p.example/b<8', 'constructor', '!toString']) {
    const expected = labelSets.filter((labels) => matchesSelector(selector, labels));
    for (const labelSelector of [selector, formatSelector(selector)]) {
      const { items } = await kube.list(ConfigMap, { labelSelector });
      expect([selector, items.map(({ metadata }) => metadata.labels ?? {})]).toEqual([selector, expected]);
    }
  }
});

test('formats plain labels and the selector of a workload', () => {
  expect(formatSelector({ tier: 'web', matchLabels: 'a-label-too' })).toBe('tier=web,matchLabels=a-label-too');
  const matchExpressions = [
    { key: 'b', operator: 'NotIn', values: ['1', '2'] },
    { key: 'c', operator: 'DoesNotExist' },
  ];
  expect(formatSelector({ matchLabels: { a: 'x' }, matchExpressions })).toBe('a=x,b notin (1,2),!c');
});

test.each([
  [{ a: 'x,b' }, 'invalid value "x,b"'],
  [{ a: undefined }, 'invalid value "undefined"'],
  [{ '!a': 'x' }, 'is not a label key'],
  [{ matchExpressions: [{ key: 'a', operator: 'In' }] }, 'needs values for In'],
  [{ matchExpressions: [{ key: 'a', operator: 'Near' }] }, 'unknown operator "Near"'],
])('refuses %j, which would select something else', (selector, message) => {
  expect(() => formatSelector(selector)).toThrow(message);
});

test.each([
  ['a b', 'expected =, !=, in, notin, < or > at column 3'],
  ['a in (x', 'expected a comma or ")" at column 8'],
  ['a=x,', 'expected a label key at column 5'],
  ['a>x', 'expected an integer at column 3'],
  ['a=x y', 'expected a comma at column 5'],
])('points at the fault in %j', (selector, message) => {
  expect(() => parseSelector(selector)).toThrow(message);
});

test('a parsed selector is a selector', () => {
  const text = 'a=b,!c,d>3,e notin (x,y)';
  expect(formatSelector(parseSelector(text))).toBe(text);
  expect(() => formatSelector([{ key: 'a', operator: 'Gt', values: ['x'] }])).toThrow('needs one whole number');
});
