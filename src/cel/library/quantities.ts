// Kubernetes' quantity library.
import { parseQuantityAsServer, Quantity, quantityParts } from '../../core/quantity.js';
import { giveUp } from '../context.js';
import { SECOND as NANOS_PER_UNIT } from '../values/time.js';
import type { Identified } from '../values/values.js';
import { comparisons, define, orFail, type Overload } from './overload.js';

/** Go tells an integer by how the quantity was written, and not by its amount: `1k` is one, but `1.0` and `1000m` are not. */
interface Amount extends Identified {
  nanos: bigint;
  isWrittenWhole: boolean;
}

export const QUANTITIES: Overload[] = [
  define('isQuantity(string): bool', (text: string) => quantityParts(text) !== undefined),
  define('quantity(string): Quantity', parseAmount),
  define('.isInteger(Quantity): bool', (amount: Amount) => integerOf(amount) !== undefined),
  define('.asInteger(Quantity): int', (amount: Amount) => orFail(integerOf(amount), 'a quantity that is an integer')),
  define('.asApproximateFloat(Quantity): double', ({ nanos }: Amount) => new Quantity(nanos).toNumber()),
  define('sign(Quantity): int', ({ nanos }: Amount) => BigInt(Math.sign(Number(nanos)))),
  ...Object.entries({ add: 1n, sub: -1n }).flatMap(([name, sign]) => [
    define(`.${name}(Quantity, Quantity): Quantity`, (a: Amount, b: Amount) => sum(a, sign, b)),
    define(`.${name}(Quantity, int): Quantity`, (a: Amount, b: bigint) =>
      sum(a, sign, amountOf(b * NANOS_PER_UNIT, true)),
    ),
  ]),
  ...comparisons('Quantity', (a: Amount, b: Amount) => Number(a.nanos - b.nanos)),
];

function amountOf(nanos: bigint, isWrittenWhole: boolean): Amount {
  return { identity: nanos.toString(16), nanos, isWrittenWhole };
}

function parseAmount(text: string): Amount {
  const {
    whole,
    fraction,
    binary,
    decimal,
    exponent = 0,
  } = orFail(quantityParts(text), 'a quantity, such as 250m or 1.5Gi');
  if (text.length > 100 || Math.abs(Number(exponent)) > 100) giveUp("a quantity has more digits than keelson's limit");
  const digits = Math.max(whole.replace(/^0+/, '').length, 1) + fraction.length;
  const power = decimal === '' ? Number(exponent) : 3 * ('num kMGTPE'.indexOf(decimal) - 3);
  // Go keeps a longer number as a decimal of any size, which it never takes for an integer.
  const isWrittenWhole = binary
    ? fraction === '' && digits + 3 * ' KMGTPE'.indexOf(binary[0]!) <= 14
    : digits <= 18 && power >= fraction.length;
  return amountOf(parseQuantityAsServer(text).nanos, isWrittenWhole);
}

function integerOf({ nanos, isWrittenWhole }: Amount): bigint | undefined {
  const units = nanos / NANOS_PER_UNIT;
  return isWrittenWhole && BigInt.asIntN(64, units) === units ? units : undefined;
}

function sum(a: Amount, sign: bigint, b: Amount): Amount {
  const isWrittenWhole = b.nanos === 0n ? a.isWrittenWhole : b.isWrittenWhole && (a.isWrittenWhole || a.nanos === 0n);
  return amountOf(a.nanos + sign * b.nanos, isWrittenWhole);
}
