// The functions that loops, map literals and the templates in `macros.ts` are lowered to. No rule can name them.
import { type CelValue, isCelUint } from '@bufbuild/cel';

import { charge, giveUp } from '../context.js';
import {
  type List,
  listOf,
  type MapKey,
  type Mapping,
  mappingOf,
  opaque,
  type Opaque,
  typeNameOf,
} from '../values/values.js';
import { declare, define, type Overload, since } from './overload.js';

export type Pair = [key: CelValue, value: CelValue];

const pair = (key: CelValue, value: CelValue): Opaque<Pair> => opaque('pair', [key, value]);

export const MACRO_PARTS: Overload[] = [
  declare('@charge(double, T): T', (cost: number, value: CelValue) => (charge(cost), value)),
  define('@range(list<T>): list<T>', (items: CelValue[]) => items),
  define('@range(map<K, V>): list<K>', (mapping: Mapping) => [...mapping.keys()]),
  declare('@newList(): list<T>', () => listOf([])),
  declare('@append(list<T>, T): list<T>', (list: List, item: CelValue) => (list.items!.push(item), list)),

  ...since(33, [
    define('@pairs(list<T>): list<pair<int, T>>', (items: CelValue[]) =>
      items.map((item, at) => pair(BigInt(at), item)),
    ),
    define('@pairs(map<K, V>): list<pair<K, V>>', (mapping: Mapping) => Array.from(mapping, (entry) => pair(...entry))),
  ]),
  declare('@pair(K, V): pair<K, V>', pair),
  define('@optionalPair(K, optional<V>): optional<pair<K, V>>', (key: CelValue, value?: CelValue) =>
    value === undefined ? undefined : pair(key, value),
  ),
  define('@key(pair<K, V>): K', ([key]: Pair) => key),
  define('@value(pair<K, V>): V', ([, value]: Pair) => value),

  // Of a literal's entries with one key, the last counts.
  define('@mapOf(list<pair<K, V>>): map<K, V>', (pairs: Opaque<Pair>[]) =>
    mappingOf(new Map(pairs.map(({ held: [key, value] }) => [asKey(key), value]))),
  ),
  define('@merge(list<map<K, V>>): map<K, V>', (mappings: Mapping[]) => {
    const merged = new Map<MapKey, CelValue>();
    for (const [key, value] of mappings.flatMap((mapping) => (charge(mapping.size), [...mapping]))) {
      if (merged.has(key)) throw new Error('transformMapEntry() gives one key twice');
      merged.set(key, value);
    }
    return mappingOf(merged);
  }),
];

function asKey(key: CelValue): MapKey {
  if (isCelUint(key) || ['string', 'bigint', 'boolean'].includes(typeof key)) return key as MapKey;
  return giveUp(`it makes a map with a key of type ${typeNameOf(key)}`);
}
