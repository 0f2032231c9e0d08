// CEL's equality and concatenation, which in Kubernetes follow a list's `x-kubernetes-list-type`. The left operand decides.
import { type CelValue, isCelList, isCelMap, isCelType, isCelUint } from '@bufbuild/cel';

import { charge, chargeCharacters, giveUp } from '../context.js';
import { schemaOfProperty, TYPED_FORMATS } from './from-json.js';
import { nanosOf, type Time } from './time.js';
import {
  type Identified,
  isOpaque,
  isOptional,
  itemsOf,
  type List,
  listOf,
  type Mapping,
  type Opaque,
  readable,
  typeNameOf,
} from './values.js';

export function equal(left: CelValue, right: CelValue): boolean {
  const [a, b] = [plain(left), plain(right)];
  if (typeof a === 'string') chargeCharacters(a.length === (b as string | null)?.length ? a.length : 0);
  if (typeof a === 'number' && typeof b === 'bigint') return a === Number(b);
  if (typeof a === 'bigint' && typeof b === 'number') return Number(a) === b;
  if (typeof a !== 'object' || a === null) return a === b;
  if (typeNameOf(a) !== typeNameOf(b)) return false;
  if (isCelList(a)) return equalLists(a, b as List);
  if (isCelMap(a)) return equalMappings(a, b as Mapping);
  if (a instanceof Uint8Array) return equalBytes(a, b as Uint8Array);
  if (isOptional(a)) return equalParts(a.held, (b as typeof a).held);
  if (isOpaque(a)) return equal((a.held as Identified).identity, (b as Opaque<Identified>).held.identity);
  return isCelType(a) ? a.name === (b as typeof a).name : nanosOf(a as Time) === nanosOf(b as Time);
}

/** Like `equal`, for the parts of two values. `undefined` is a part that is absent. */
export function equalParts(a: CelValue | undefined, b: CelValue | undefined): boolean {
  charge(1);
  return a === undefined || b === undefined ? a === b : equal(a, b);
}

/** A `set` takes only new items. A `map` replaces the items whose keys it has, in their places. */
export function concatenate(left: List, right: List): List {
  charge(left.size + right.size);
  const items = [...itemsOf(left), ...itemsOf(right)];
  const keyOf = keyOfItems(left);
  return listOf(keyOf ? [...new Map(items.map((item) => [keyOf(item), item])).values()] : items, left.schema);
}

function plain(value: CelValue): CelValue {
  return isCelUint(value) ? value.value : readable(value);
}

function equalLists(a: List, b: List): boolean {
  if (a.size !== b.size) return false;
  const keyOf = keyOfItems(a);
  if (keyOf === undefined) return itemsOf(a).every((item, index) => equalParts(item, b.get(index)));
  const byKey = new Map(itemsOf(a).map((item) => [keyOf(item), item]));
  return itemsOf(b).every((item) => equalParts(byKey.get(keyOf(item)), item));
}

function equalMappings(a: Mapping, b: Mapping): boolean {
  if (a.size !== b.size) return false;
  for (const [key, part] of a) {
    const other = b.get(key);
    // Of two objects of one size, the server lets the second lack a field that is null or that the schema does not name.
    const mayLack = (): boolean =>
      a.form === 'object' && (part === null || !schemaOfProperty(a.schema!, key as string));
    if (other === undefined && mayLack()) charge(1);
    else if (!equalParts(part, other)) return false;
  }
  return true;
}

function equalBytes(a: Uint8Array, b: Uint8Array): boolean {
  chargeCharacters(a.length);
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

/** What tells a list's items apart, or `undefined` if their order does. */
function keyOfItems({ schema }: List): ((item: CelValue) => string) | undefined {
  const type = schema?.['x-kubernetes-list-type'];
  if (type === 'map') {
    const names = schema!['x-kubernetes-list-map-keys'] ?? [];
    return (item) => names.map((name) => keyOfScalar((isCelMap(item) && item.get(name)) ?? null)).join();
  }
  if (type !== 'set') return undefined;
  const { type: itemType = '', format } = schema!.items ?? {};
  // The server looks such items up by their JSON in one place and by their CEL value in another, with erratic results.
  if (['number', 'object', 'array'].includes(itemType) || TYPED_FORMATS.has(format))
    giveUp('it compares or joins sets whose items are not strings, integers or booleans');
  return keyOfScalar;
}

function keyOfScalar(value: CelValue): string {
  if (typeof value === 'object' && value !== null) giveUp('it compares or joins lists whose keys have a format');
  const key = typeof value === 'string' ? JSON.stringify(value) : String(value);
  chargeCharacters(10 + key.length);
  return key;
}
