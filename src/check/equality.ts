// Equality as the server tests it for updates (apimachinery's `equality.Semantic`): quantities by their amount, and a Go
// zero value as an absent one. The schemas do not tell a pointer from a plain field, so two tables here do.
import { getOwn } from '../core/json/data.js';
import type { FieldPath } from '../core/json/field-path.js';
import { Quantity } from '../core/quantity.js';
import type { Decoded, DecodedObject } from '../schema/decode.js';

/** The maps in fields that an update may not change. An empty map equals an absent one, while an empty struct does not. */
const MAPS = new Set<string | number>([
  'annotations',
  'binaryData',
  'data',
  'labels',
  'limits',
  'matchLabels',
  'nodeSelector',
  'options',
  'overhead',
  'parameters',
  'requests',
  'volumeAttributes',
]);

/** The numbers and booleans that are no pointers in Go, so that 0 and `false` equal an absent value. */
const PLAIN_SCALARS = new Set<string | number>([
  'chapAuthDiscovery',
  'chapAuthSession',
  'divisor',
  'generation',
  'hostIPC',
  'hostNetwork',
  'hostPID',
  'hostPort',
  'initialDelaySeconds',
  'partition',
  'readOnly',
  'sslEnabled',
  'stdin',
  'stdinOnce',
  'tty',
]);

/** A value, with the keys that say what type it has. */
interface Keyed {
  value: Decoded | undefined;
  key: string | number;
  parent: Keyed | undefined;
}

/** The paths, below a field, of the innermost values that differ from `old`. A list whose length has changed counts as one. */
export function changedPaths(field: Keyed, old: Decoded | undefined): FieldPath[] {
  const { value } = field;
  if (countsAsAbsent(value, field) && countsAsAbsent(old, field)) return [];
  const below = (key: string | number, part: Decoded | undefined, oldPart: Decoded | undefined): FieldPath[] =>
    changedPaths({ value: part ?? undefined, key, parent: field }, oldPart ?? undefined).map((path) => [key, ...path]);
  if (isMapping(value) && isMapping(old))
    return Object.keys({ ...value, ...old }).flatMap((key) => below(key, getOwn(value, key), getOwn(old, key)));
  if (Array.isArray(value) && Array.isArray(old)) {
    // An item that the server drops has left a hole.
    const [items, oldItems] = [Object.entries(value), Object.values(old)];
    if (items.length === oldItems.length)
      return items.flatMap(([index, item], at) => below(Number(index), item, oldItems[at]));
  }
  return (value instanceof Quantity ? old instanceof Quantity && value.equals(old) : value === old) ? [] : [[]];
}

function countsAsAbsent(value: Decoded | undefined, { key, parent }: Keyed): boolean {
  if (value === undefined) return true;
  if (Array.isArray(value)) return Object.keys(value).length === 0;
  if (typeof key === 'string' && MAPS.has(parent?.key ?? '')) return false;
  const isZero =
    value instanceof Quantity ? value.equals(0) : isMapping(value) ? Object.keys(value).length === 0 : !value;
  return isZero && (value === '' || MAPS.has(key) || PLAIN_SCALARS.has(key));
}

export function isMapping(value: Decoded | undefined): value is DecodedObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Quantity);
}
