// cel-go's optional library. Its macros and lazy methods are in `macros.ts`.
import { type CelValue, isCelList, isCelMap, isCelUint } from '@bufbuild/cel';

import { nanosOf, SECOND, type Time } from '../values/time.js';
import { type List, type Mapping, type Opaque, optionalOf, typeNameOf } from '../values/values.js';
import { declare, define, type Overload, since } from './overload.js';

/** Go's zero time is the start of the year 1. */
const ZERO_NANOS: Record<string, bigint> = { duration: 0n, timestamp: -62_135_596_800n * SECOND };

export const OPTIONALS: Overload[] = [
  define('optional.of(T): optional<T>', (value: CelValue) => value),
  define('optional.ofNonZeroValue(T): optional<T>', (value: CelValue) => (isZero(value) ? undefined : value)),
  define('optional.none(): optional<T>', () => undefined),
  define('.hasValue(optional<T>): bool', (value?: CelValue) => value !== undefined),
  define('.value(optional<T>): T', (value?: CelValue) => {
    if (value === undefined) throw new Error('value() was called on an optional that has none');
    return value;
  }),
  // On a field of no fixed type, such as an int-or-string, the server lets `orValue` pass a plain value through.
  declare('@asOptional(optional<T>): optional<T>', (value: CelValue) => value),
  declare('@asOptional(dyn): optional<dyn>', optionalOf),
  // These two make a literal with optional items, such as `[?a, b]`.
  define('@some(T): optional<T>', (value: CelValue) => value),
  define('@present(list<optional<T>>): list<T>', presentIn),
  ...since(33, [
    declare('.first(list<T>): optional<T>', (list: List) => optionalOf(list.get(0))),
    declare('.last(list<T>): optional<T>', (list: List) => optionalOf(list.get(list.size - 1))),
    ...['optional.unwrap', '.unwrapOpt'].map((name) => define(`${name}(list<optional<T>>): list<T>`, presentIn)),
  ]),
];

function presentIn(items: Opaque[]): unknown[] {
  return items.map(({ held }) => held).filter((held) => held !== undefined);
}

function isZero(value: CelValue): boolean {
  if (typeof value !== 'object' || value === null) return !value && !Number.isNaN(value);
  // The server never takes an object's own list or mapping for zero, even an empty one.
  if (isCelList(value)) return value.size === 0 && (value as List).schema === undefined;
  if (isCelMap(value)) return value.size === 0 && (value as Mapping).form === undefined;
  if (value instanceof Uint8Array) return value.length === 0;
  const zero = ZERO_NANOS[typeNameOf(value)];
  return isCelUint(value) ? value.value === 0n : zero !== undefined && nanosOf(value as Time) === zero;
}
