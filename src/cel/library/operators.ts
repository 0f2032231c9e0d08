// The operators that read fields and items, and those whose meaning Kubernetes' values change.
import { type CelValue, isCelList, isCelMap, isCelUint } from '@bufbuild/cel';

import { compareBytewise } from '../../core/json/data.js';
import { charge, chargeCharacters } from '../context.js';
import { concatenate, equal, equalParts } from '../values/equality.js';
import { propertyOf } from '../values/escapes.js';
import { isOptional, itemsOf, type List, type MapKey, type Mapping, optionalOf, typeNameOf } from '../values/values.js';
import { declare, define, type Overload } from './overload.js';

/** The errors for something that is absent end with this. */
export const MISSING: string = ' is not set';

const COMPARISONS: Record<string, (order: number) => boolean> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

export const OPERATORS: Overload[] = [
  // The planner evaluates these four itself. They are here for the type checker.
  ...[
    '_&&_(bool, bool): bool',
    '_||_(bool, bool): bool',
    '_?_:_(bool, T, T): T',
    '@not_strictly_false(bool): bool',
  ].map((signature) => declare(signature, () => null)),

  declare('@condition(bool): bool', (value: boolean) => value),

  declare('@select(dyn, string): dyn', (holder: CelValue, field: string) => read(holder, field, field)),
  declare('@selectOptional(dyn, string): dyn', readOptional),
  declare('@has(dyn, string): bool', (holder: CelValue, field: string) => find(holder, field) !== undefined),
  ...['list<T>, int', 'map<K, T>, K'].flatMap((operands) => {
    const ofOptional = operands.replace(/^.*>/, 'optional<$&>');
    return [
      declare(`_[_](${operands}): T`, (holder: CelValue, key: CelValue) => read(holder, key, 'the key or index')),
      ...[`_[_](${ofOptional})`, `_[?_](${operands})`, `_[?_](${ofOptional})`].map((call) =>
        declare(`${call}: optional<T>`, readOptional),
      ),
    ];
  }),

  declare('_==_(T, T): bool', equal),
  declare('_!=_(T, T): bool', (a: CelValue, b: CelValue) => !equal(a, b)),
  declare('@in(T, list<T>): bool', (item: CelValue, list: List) =>
    itemsOf(list).some((each) => equalParts(item, each)),
  ),
  declare('@in(K, map<K, V>): bool', (key: CelValue, mapping: Mapping) => find(mapping, key) !== undefined),
  declare('_+_(list<T>, list<T>): list<T>', concatenate),
  declare('dyn(dyn): dyn', (value: CelValue) => value),
  ...Object.entries(COMPARISONS).map(([operator, holds]) =>
    define(`_${operator}_(string, string): bool`, (a: string, b: string) => holds(compareBytewise(a, b))),
  ),
];

/** A selection from an optional is an optional. */
function read(holder: CelValue, key: CelValue, description: string): CelValue {
  if (isOptional(holder)) return readOptional(holder, key);
  const value = find(holder, key);
  if (value === undefined) throw new Error(description + MISSING);
  return value;
}

function readOptional(holder: CelValue, key: CelValue): CelValue {
  return optionalOf(find(holder, key));
}

function find(holder: CelValue, key: CelValue): CelValue | undefined {
  if (isOptional(holder)) return holder.held === undefined ? undefined : find(holder.held, key);
  if (isCelList(holder)) {
    const index = isCelUint(key) ? key.value : key;
    if (typeof index === 'bigint' || Number.isInteger(index)) return holder.get(Number(index));
    throw new Error(`a list has no index of type ${typeNameOf(key)}`);
  }
  if (!isCelMap(holder)) return undefined;
  const { form } = holder as Mapping;
  if (typeof key === 'string') chargeCharacters(key.length > 100 ? key.length : 0);
  else if (form !== undefined) return undefined;
  // The library may compare a number with every key, in case one is a uint.
  else charge(holder.size / 100);
  const value = holder.get(form === 'object' ? propertyOf(key as string) : (key as MapKey));
  return value === null && (form === 'object' || form === 'schemaless') ? undefined : value;
}
