import fc from 'fast-check';
import { expect, test } from 'vitest';

import { parseQuantity } from '../../src/entry/index.js';
import { freshClient } from '../support/cluster.js';
import { named } from '../support/objects.js';
import { seeded } from '../support/properties.js';

test('a fractional quantity equals its canonical form', () => {
  expect(parseQuantity('1.5Gi').equals('1536Mi')).toBe(true);
  expect(String(parseQuantity('1.5Gi'))).toBe('1536Mi');
});

test('arithmetic is exact', () => {
  expect(String(parseQuantity(0.1).add('200m'))).toBe('300m');
  expect(String(parseQuantity(0).add('1Gi').subtract('1Mi'))).toBe('1023Mi');
  expect(parseQuantity('9007199254740993').compare(9007199254740992n)).toBe(1);
  expect(parseQuantity('1G').compare('1Gi')).toBe(-1);
  expect(parseQuantity('-250m').toNumber()).toBe(-0.25);
});

test.each(['', 'Gi', '1gi', '1 Gi', '1KB', '1.2.3', '1e', 'NaN'])('refuses %j', (text) => {
  expect(() => parseQuantity(text)).toThrow('is not a quantity');
});

test('refuses an exponent that would take long to compute', () => {
  expect(() => parseQuantity('1e999999999')).toThrow('over the limit of 1000');
});

test('agrees with the API server on values and on canonical forms', async () => {
  const suffix = fc.constantFrom(
    '',
    'n',
    'u',
    'm',
    'k',
    'M',
    'G',
    'T',
    'Ki',
    'Mi',
    'Gi',
    'Ti',
    'e3',
    'E-4',
    'e-12',
    'e+7',
  );
  const texts = fc.sample(
    fc
      .tuple(fc.nat(5000), fc.constantFrom('', '.', '.5', '.125', '.953125', '.0001'), suffix)
      .map((parts) => parts.join('')),
    seeded(300),
  );
  const kube = await freshClient();
  const hard = Object.fromEntries(texts.map((text, index) => [`q${index}`, text]));
  const limits = Object.fromEntries(Object.entries(hard).map(([key, text]) => [key, { value: text }]));
  // Unlike a list of resources, a device's capacity is stored without rounding to thousandths.
  for (const batch of Array.from({ length: Math.ceil(texts.length / 30) }, (_, index) =>
    Object.entries(limits).slice(index * 30, index * 30 + 30),
  )) {
    const spec = {
      driver: 't.example',
      allNodes: true,
      pool: { name: 'p', resourceSliceCount: 1 },
      devices: [{ name: 'd', capacity: Object.fromEntries(batch) }],
    };
    const stored = await kube.create(
      named({ apiVersion: 'resource.k8s.io/v1', kind: 'ResourceSlice' }, 'quantities', { spec }),
      { dryRun: true },
    );
    for (const [key, { value }] of Object.entries(stored.spec.devices[0].capacity)) {
      expect(parseQuantity(hard[key]).nanos).toBe(parseQuantity(value).nanos);
      // The server keeps some spellings as they came; those that it rewrites are canonical.
      expect([hard[key], String(parseQuantity(hard[key]))]).toContain(value);
    }
  }
});
