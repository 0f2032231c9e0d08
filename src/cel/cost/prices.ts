// What the server expects each function to cost at worst, by the sizes of its operands.
import type { Type } from '../compile/types.js';

export interface Operand {
  type: Type;
  /** The most items or bytes. It is `Infinity` where the server has lost track. */
  size: number;
  /** The most bytes of each item of a list. */
  itemSize: number;
  literal: unknown;
}

/** With no `size`, the server knows only what the result's type tells. */
export interface Price {
  cost: number;
  size?: number;
}

export interface Pricing {
  minorVersion: number;
  /** Gives one of two values, where keelson knows only that the server's lies between them. */
  between: (low: number, high: number) => number;
}

/** A method's target is its first operand. `undefined` means the price of a plain call. */
type Pricer = (operands: [Operand, Operand, Operand], pricing: Pricing) => Price | undefined;

/** Nothing times an unknown size is nothing. */
export function times(a: number, b: number): number {
  return a === 0 || b === 0 ? 0 : a * b;
}

/** Ten bytes cost 1 to read. */
const scan = (bytes: number): number => Math.ceil(bytes * 0.1);
const search = (text: Operand, pattern: Operand): number => times(scan(text.size + 1), Math.ceil(pattern.size / 4));
const mayBe = ({ type }: Operand, ...names: string[]): boolean => type.name === 'dyn' || names.includes(type.name);
const areTexts = (a: Operand, b: Operand): boolean => mayBe(a, 'string', 'bytes') && mayBe(b, 'string', 'bytes');
const compare = (a: Operand, b: Operand): number => scan(Math.min(a.size, b.size));

/** A `dyn` may also be a number, on which any operator costs 1. */
const unlessNumbers = (cost: number, ...operands: Operand[]): number =>
  operands.every(({ type }) => type.name === 'dyn') ? Math.max(cost, 1) : cost;

const PRICERS: Record<string, Pricer> = {
  '_!=_': ([a, b]) => ({ cost: compare(a, b) }),
  '_==_': ([a, b], { minorVersion }) => {
    const isOwnType = minorVersion >= 32 && a.type.name === b.type.name && /^[A-Z]/.test(a.type.name);
    if (!isOwnType) return { cost: compare(a, b) };
    if (a.type.name === 'URL') return { cost: scan(b.size) };
    return { cost: a.type.name === 'Format' ? 7 : 1 };
  },
  '_<_ _<=_ _>_ _>=_': ([a, b]) => (areTexts(a, b) ? { cost: unlessNumbers(compare(a, b), a, b) } : undefined),
  '_+_': ([a, b]) => {
    const size = a.size + b.size;
    if (areTexts(a, b)) return { cost: unlessNumbers(scan(size), a, b), size };
    return mayBe(a, 'list') && mayBe(b, 'list') ? { cost: 1, size } : undefined;
  },
  '@in': ([, holder]) => (mayBe(holder, 'list') ? { cost: unlessNumbers(holder.size, holder) } : undefined),
  bytes: ([text]) =>
    mayBe(text, 'string') ? { cost: unlessNumbers(scan(text.size), text), size: 4 * text.size } : undefined,
  string: ([data]) =>
    mayBe(data, 'bytes') ? { cost: unlessNumbers(scan(data.size), data), size: data.size } : undefined,

  '.startsWith .endsWith': ([, part]) => ({ cost: scan(part.size) }),
  '.contains': ([text, part]) => ({ cost: times(scan(text.size), scan(part.size)) }),
  '.matches': ([text, pattern]) => ({ cost: search(text, pattern) }),
  '.find .findAll': ([text, pattern]) => ({ cost: search(text, pattern), size: text.size }),
  '.format': ([text]) => ({ cost: scan(text.size) }),
  'strings.quote': ([text]) => ({ cost: scan(text.size), size: 2 * text.size + 2 }),
  url: ([text], { minorVersion }) => ({ cost: scan(text.size), size: minorVersion >= 32 ? text.size : Infinity }),
  '.lowerAscii .upperAscii .substring .trim': ([text]) => ({ cost: scan(text.size), size: text.size }),
  '.split': ([text, , limit]) => ({
    cost: scan(2 * text.size),
    size: typeof limit?.literal === 'bigint' ? Number(BigInt.asUintN(64, limit.literal)) : text.size,
  }),
  '.replace': ([text, old, replacement], { between }) => {
    const cost = scan(2 * text.size);
    const ifOldIsEmpty = text.size + times(text.size + 1, replacement.size);
    if (typeof old.literal !== 'string') return { cost, size: between(text.size, ifOldIsEmpty) };
    if (old.size === 0) return { cost, size: ifOldIsEmpty };
    return {
      cost,
      size: replacement.size <= old.size ? text.size : times(Math.ceil(text.size / old.size), replacement.size),
    };
  },
  '.join': ([list, separator]) => {
    const size =
      times(list.size, list.type.name === 'list' ? list.itemSize : 0) +
      times(Math.max(list.size - 1, 0), separator?.size ?? 0);
    return { cost: scan(size), size };
  },

  '.isSorted .sum .min .max .indexOf .lastIndexOf': ([{ type, size, itemSize }]) => {
    if (type.name !== 'list') return { cost: scan(size) };
    return { cost: times(size, 1 + (['string', 'bytes'].includes(type.parameters[0]!.name) ? scan(itemSize) : 0)) };
  },
  'sets.contains sets.intersects': ([a, b]) => ({ cost: 1 + times(a.size, b.size) }),
  'sets.equivalent': ([a, b]) => ({ cost: 1 + 2 * times(a.size, b.size) }),
  // No server that keelson knows takes these in a new rule.
  '.sort .distinct .reverse .slice .flatten lists.range': (_, { between }) => ({
    cost: between(0, Infinity),
    size: between(0, Infinity),
  }),

  'isIP ip isCIDR cidr isSemver semver': ([text]) => ({ cost: scan(text.size) }),
  'isQuantity quantity': ([text], { minorVersion }) => (minorVersion >= 30 ? { cost: scan(text.size) } : undefined),
  'ip.isCanonical': ([text]) => ({ cost: scan(2 * text.size) }),
  '.containsIP': ([, address]) => ({ cost: 4 + (mayBe(address, 'string') ? scan(address.size) : 0) }),
  '.containsCIDR': ([, range]) => ({ cost: 7 + (mayBe(range, 'string') ? scan(range.size) : 0) }),
  '.validate': ([, text]) => ({ cost: 32 * scan(text.size) }),
  '.check': () => ({ cost: 350_000 }),
};

const PRICERS_BY_NAME = new Map(
  Object.entries(PRICERS).flatMap(([names, pricer]) => names.split(' ').map((name) => [name, pricer])),
);

/** The price of a call itself, without the cost of computing its operands. */
export function priceOf(name: string, operands: Operand[], pricing: Pricing): Price {
  return PRICERS_BY_NAME.get(name)?.(operands as Parameters<Pricer>[0], pricing) ?? { cost: 1 };
}
