// Updates the `yaml` package's nodes to match edited data.
import { isMap, isScalar, isSeq, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';

import { isJsonObject, type Json, jsonEqual } from '../../core/json/data.js';
import { chooseStyle } from '../write/choose-style.js';

const SCALAR_TYPES = {
  plain: 'PLAIN',
  single: 'QUOTE_SINGLE',
  double: 'QUOTE_DOUBLE',
  literal: 'BLOCK_LITERAL',
} as const;

/**
 * The index that each list and mapping had in its parent before the edit. It is keyed by object identity, which tells
 * an item that was changed in place from a new one.
 */
export type Positions = Map<Json, number>;

export function notePositions(data: Json, positions: Positions): void {
  if (typeof data !== 'object' || data === null) return;
  Object.values(data).forEach((part, index) => {
    if (typeof part === 'object') positions.set(part, index);
    notePositions(part, positions);
  });
}

/** The index that an item had in its list, or -1 if it is new. */
export function formerIndex(item: Json, before: Json[], positions: Positions): number {
  return typeof item === 'object' && item !== null ? (positions.get(item) ?? -1) : before.indexOf(item);
}

/** Gives a node for `after`, reusing the unchanged parts and the comments of `node`, which held `before`. */
export function updated(node: unknown, before: Json | undefined, after: Json, positions: Positions): Node {
  if (jsonEqual(before, after) && node !== null) return node as Node;
  const { comment, commentBefore } = (node ?? {}) as Partial<Node>;
  if (Array.isArray(after)) {
    const list = isSeq(node) ? node : Object.assign(new YAMLSeq(), { commentBefore: comment ?? commentBefore });
    const earlier = isSeq(node) && Array.isArray(before) ? before : [];
    if (earlier.length === 0) list.flow = false;
    list.items = after.map((item) => {
      const index = formerIndex(item, earlier, positions);
      return updated(list.items[index], earlier[index], item, positions);
    });
    return list;
  }
  if (isJsonObject(after)) {
    const mapping = isMap(node) ? node : Object.assign(new YAMLMap(), { commentBefore: comment ?? commentBefore });
    const earlier = new Map(Object.entries(isMap(node) && isJsonObject(before) ? before : {}));
    if (earlier.size === 0) mapping.flow = false;
    mapping.items = mapping.items.filter(({ key }) => Object.hasOwn(after, String(key)) || !earlier.has(String(key)));
    for (const [key, value] of Object.entries(after)) {
      const pair = mapping.items.findLast((each) => String(each.key) === key);
      if (pair !== undefined) pair.value = updated(pair.value, earlier.get(key), value, positions);
      else if (!jsonEqual(earlier.get(key), value))
        mapping.items.push(new Pair(scalarFor(key), updated(null, undefined, value, positions)));
    }
    return mapping;
  }
  const scalar = scalarFor(after);
  if (isScalar(node) && typeof after === 'string' && scalar.type === 'PLAIN' && node.type?.startsWith('QUOTE') === true)
    scalar.type = node.type;
  return Object.assign(scalar, { comment, commentBefore });
}

function scalarFor(value: Exclude<Json, object>): Scalar {
  return Object.assign(new Scalar(String(value)), {
    type: SCALAR_TYPES[typeof value === 'string' ? chooseStyle(value) : 'plain'],
  });
}
