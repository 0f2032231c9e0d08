// Kubernetes' list library, and cel-go's extensions for sets and lists.
import { celUint, type CelValue, isCelList } from '@bufbuild/cel';

import { charge } from '../context.js';
import { equalParts } from '../values/equality.js';
import { durationOf } from '../values/time.js';
import { itemsOf, type Opaque } from '../values/values.js';
import type { Pair } from './macro-parts.js';
import { define, type Overload, since } from './overload.js';

type Items = readonly CelValue[];

/** Calls an operator, such as `_<_`. */
type Operate = (operator: string, args: CelValue[]) => CelValue;

const ZEROS: Record<string, CelValue> = { int: 0n, uint: celUint(0n), double: 0, duration: durationOf(0n)! };
const ORDERED_TYPES = [...Object.keys(ZEROS), 'bool', 'bytes', 'string', 'timestamp'];

export function listFunctions(operate: Operate): Overload[] {
  const isLess = (a: CelValue, b: CelValue): boolean => (charge(1), operate('_<_', [a, b]) === true);
  const order = (a: CelValue, b: CelValue): number => (isLess(a, b) ? -1 : Number(isLess(b, a)));
  const least = (items: Items, precedes: typeof isLess): CelValue => {
    if (items.length === 0) throw new Error('an empty list has no min() or max()');
    return items.reduce((best, item) => (precedes(item, best) ? item : best));
  };
  return [
    ...ORDERED_TYPES.flatMap((type) => [
      define(
        `.isSorted(list<${type}>): bool`,
        (items: Items) => !items.some((item, at) => at > 0 && isLess(item, items[at - 1]!)),
      ),
      define(`.min(list<${type}>): ${type}`, (items: Items) => least(items, isLess)),
      define(`.max(list<${type}>): ${type}`, (items: Items) => least(items, (a, b) => isLess(b, a))),
    ]),
    // An empty list does not tell which zero is its sum, so the type checker turns `sum` into `@sum TYPE` where it can.
    ...Object.entries(ZEROS).flatMap(([type, zero]) =>
      ['.sum', `@sum ${type}`].map((name) =>
        define(`${name}(list<${type}>): ${type}`, (items: Items) =>
          items.length === 0 ? zero : items.reduce((sum, item) => operate('_+_', [sum, item])),
        ),
      ),
    ),
    ...INDEXES,
    ...since(30, SETS),
    ...since(35, [
      ...ORDERED_TYPES.map((type) =>
        define(`.sort(list<${type}>): list<${type}>`, (items: Items) => items.toSorted(order)),
      ),
      define('@sortByKey(list<pair<K, T>>): list<T>', (pairs: Opaque<Pair>[]) =>
        pairs.toSorted((a, b) => order(a.held[0], b.held[0])).map(({ held }) => held[1]),
      ),
      ...RESHAPING,
    ]),
  ];
}

const INDEXES: Overload[] = [
  define('.indexOf(list<T>, T): int', (items: Items, item: CelValue) =>
    BigInt(items.findIndex((each) => equalParts(each, item))),
  ),
  define('.lastIndexOf(list<T>, T): int', (items: Items, item: CelValue) =>
    BigInt(items.findLastIndex((each) => equalParts(each, item))),
  ),
];

const SETS: Overload[] = [
  define('sets.contains(list<T>, list<T>): bool', includesAll),
  define('sets.equivalent(list<T>, list<T>): bool', (a: Items, b: Items) => includesAll(a, b) && includesAll(b, a)),
  define('sets.intersects(list<T>, list<T>): bool', (a: Items, b: Items) => a.some((item) => includes(b, item))),
];

const RESHAPING: Overload[] = [
  define('.distinct(list<T>): list<T>', (items: Items) =>
    items.filter((item, index) => !includes(items.slice(0, index), item)),
  ),
  define('.reverse(list<T>): list<T>', (items: Items) => items.toReversed()),
  define('.slice(list<T>, int, int): list<T>', (items: Items, start: bigint, end: bigint) => {
    if (start < 0n || start > end || end > items.length) throw new Error("a slice is outside a list's range");
    return items.slice(Number(start), Number(end));
  }),
  define('.flatten(list<list<T>>): list<T>', (items: Items) => flatten(items, 1n)),
  define('.flatten(list<dyn>, int): list<dyn>', flatten),
  define('lists.range(int): list<int>', (count: bigint) => {
    charge(Math.max(Number(count), 0));
    return Array.from({ length: Number(count) }, (_, index) => BigInt(index));
  }),
];

/** The server charges for the whole list, wherever the item is. */
function includes(items: Items, item: CelValue): boolean {
  const index = items.findIndex((each) => equalParts(each, item));
  if (index >= 0) charge(items.length - index);
  return index >= 0;
}

function includesAll(items: Items, others: Items): boolean {
  return others.every((item) => includes(items, item));
}

function flatten(items: Items, depth: bigint): Items {
  if (depth < 0n) throw new Error('flatten() takes no negative depth');
  charge(items.length);
  return depth === 0n
    ? items
    : items.flatMap((item) => (isCelList(item) ? flatten(itemsOf(item), depth - 1n) : [item]));
}
