// apimachinery's `resource.Quantity`: exact parsing, arithmetic and the canonical form.
import { KeelsonError } from './errors.js';

/** How a quantity is spelled: `1Ki`, `1k` or `1e3`. */
type Notation = 'binary' | 'decimal' | 'exponent';

/** A `Quantity`, or the string or number that stands for one in an object. */
export type QuantityLike = Quantity | string | number | bigint;

const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+)|([KMGTPE]i)|([numkMGTPE]?))$/;
const NANOS_PER_UNIT = 1_000_000_000n;
/** The server caps a binary quantity at the largest int64. */
const MAX_BINARY_NANOS = (2n ** 63n - 1n) * NANOS_PER_UNIT;
/** Limits the length of a quantity's text and the size of its exponent, so that the bigint arithmetic stays cheap. */
const MAX_DIGITS = 1000;

/** An exact amount of a resource, such as `1.5Gi` or `250m`. It may be written into an object as it is. */
export class Quantity {
  /** The amount in billionths, the finest that Kubernetes keeps. */
  readonly nanos: bigint;
  readonly #notation: Notation;

  /** `parseQuantity` is the usual way to make one. */
  constructor(nanos: bigint, notation: Notation = 'decimal') {
    this.nanos = nanos;
    this.#notation = notation;
  }

  /** Negative if this is the smaller, positive if the larger, and zero if they are equal. */
  compare(other: QuantityLike): number {
    return Math.sign(Number(this.nanos - parseQuantity(other).nanos));
  }

  /** Whether the amounts are equal, however they are spelled. */
  equals(other: QuantityLike): boolean {
    return this.compare(other) === 0;
  }

  /** The sum, in this quantity's notation, or in the other's if this one is zero. */
  add(other: QuantityLike): Quantity {
    return this.#shift(parseQuantity(other), 1n);
  }

  /** The difference, in the notation that `add` would give. */
  subtract(other: QuantityLike): Quantity {
    return this.#shift(parseQuantity(other), -1n);
  }

  /** The nearest `number`, in whole units such as cores or bytes. */
  toNumber(): number {
    return Number(`${this.nanos}e-9`);
  }

  /** The server's canonical form, which has no fraction: `1.5Gi` gives `1536Mi`. */
  toString(): string {
    if (this.nanos === 0n) return '0';
    if (this.#notation === 'binary' && this.nanos % NANOS_PER_UNIT === 0n && Math.abs(this.toNumber()) >= 1024) {
      const [amount, steps] = factorOut(this.nanos / NANOS_PER_UNIT, 1024n, BINARY_SUFFIXES.length - 1);
      return `${amount}${BINARY_SUFFIXES[steps]}`;
    }
    if (this.#notation === 'exponent') {
      const [amount, steps] = factorOut(this.nanos, 1000n, Infinity);
      return steps === 3 ? String(amount) : `${amount}e${steps * 3 - 9}`;
    }
    const [amount, steps] = factorOut(this.nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
    return `${amount}${DECIMAL_SUFFIXES[steps]}`;
  }

  toJSON(): string {
    return this.toString();
  }

  #shift(other: Quantity, sign: bigint): Quantity {
    const notation = this.nanos === 0n && #notation in other ? other.#notation : this.#notation;
    return new Quantity(this.nanos + sign * other.nanos, notation);
  }
}

/**
 * Reads a quantity exactly. Like the server, it rounds anything finer than a billionth away from zero.
 *
 * @example
 * parseQuantity('1.5Gi').equals('1536Mi'); // true
 */
export function parseQuantity(quantity: QuantityLike): Quantity {
  if (quantity instanceof Quantity) return quantity;
  const text = String(quantity).trim();
  if (text.length > MAX_DIGITS) throw new KeelsonError(`a quantity is over the limit of ${MAX_DIGITS} characters`);
  const parts = quantityParts(text);
  if (parts === undefined || parts.whole + parts.fraction === '') {
    throw new KeelsonError(`${JSON.stringify(text)} is not a quantity, such as 250m, 1.5Gi or 2e3`);
  }
  const { sign, whole, fraction, exponent, binary, decimal } = parts;
  if (Math.abs(Number(exponent ?? 0)) > MAX_DIGITS) {
    throw new KeelsonError(`the exponent of ${JSON.stringify(text)} is over the limit of ${MAX_DIGITS}`);
  }

  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ''));
  const power = DECIMAL_SUFFIXES.indexOf(decimal) * 3 + Number(exponent ?? 0) - fraction.length;
  const scale = 10n ** BigInt(Math.abs(power));
  let nanos = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  if (binary !== undefined && nanos > MAX_BINARY_NANOS) nanos = MAX_BINARY_NANOS;

  const notation = exponent === undefined ? 'decimal' : 'exponent';
  return new Quantity(sign === '-' ? -nanos : nanos, binary === undefined ? notation : 'binary');
}

/** The parts of a quantity's text. Those that it lacks are absent or empty. */
interface QuantityParts {
  sign: string;
  whole: string;
  fraction: string;
  exponent: string | undefined;
  binary: string | undefined;
  decimal: string;
}

/** Splits a quantity by the server's grammar, which needs no digit. Other text gives `undefined`. */
export function quantityParts(text: string): QuantityParts | undefined {
  const [all, sign = '', whole = '', fraction = '', exponent, binary, decimal = ''] = SYNTAX.exec(text) ?? [];
  return all ? { sign, whole, fraction, exponent, binary, decimal } : undefined;
}

/** Like `parseQuantity`, but a quantity with no digits, such as `Gi`, is zero, as it is to the server. */
export function parseQuantityAsServer(text: string): Quantity {
  const parts = quantityParts(text.trim());
  return parseQuantity(parts && parts.whole + parts.fraction === '' ? 0 : text);
}

function factorOut(amount: bigint, base: bigint, maxSteps: number): [rest: bigint, steps: number] {
  let rest = amount;
  let steps = 0;
  for (; steps < maxSteps && rest % base === 0n; steps++) rest /= base;
  return [rest, steps];
}
