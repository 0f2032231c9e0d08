import { type Document, isMap, isScalar, isSeq, type Node, Pair, parseDocument, Scalar, YAMLMap, YAMLSeq } from 'yaml';

import { isJsonObject, type Json, jsonEqual, type JsonObject } from '../../core/data.js';
import { ManifestError } from '../../core/errors.js';
import { chooseStyle } from '../../yaml/choose-style.js';
import { parse } from '../../yaml/parse.js';

export const SCALAR_TYPES = {
  plain: 'PLAIN',
  single: 'QUOTE_SINGLE',
  double: 'QUOTE_DOUBLE',
  literal: 'BLOCK_LITERAL',
  folded: 'BLOCK_FOLDED',
} as const;

/**
 * Lets `change` edit a YAML mapping as plain data, and writes only what it changed back into the text.
 * Comments, order, quotes and line endings stay. A list item that is the same object keeps its comments.
 */
export function editYaml(text: string, file: string, change: (data: JsonObject) => void): string {
  const [before, data] = [0, 1].map(() => parse(text, { file }) ?? {}) as [Json, Json];
  if (!isJsonObject(data)) throw new ManifestError('expected a mapping', { file });
  const positions = new Map<Json, number>();
  notePositions(data, positions);
  change(data);
  if (jsonEqual(before, data)) return text;

  // Under this schema every scalar is its own text, so nothing is respelled.
  const document: Document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false });
  const [fault] = document.errors;
  if (fault !== undefined)
    throw new ManifestError('this layout cannot be edited in place', { file, line: fault.linePos?.[0].line });
  document.contents = updated(document.contents, before, data, positions);

  const indentSeq = /^\w+:[^\n]*\n(?:[ \t]*(?:#[^\n]*)?\r?\n)* +- /m.test(text);
  const written = document.toString({ indentSeq, lineWidth: 0, flowCollectionPadding: false });
  // An edit to an anchored value would also change its aliases.
  if (!jsonEqual(parse(written, { file }), data))
    throw new ManifestError('this edit would change other values too, through an anchor', { file });
  return text.includes('\r\n') ? written.replace(/\r?\n/g, '\r\n') : written;
}

function notePositions(data: Json, positions: Map<Json, number>): void {
  if (typeof data !== 'object' || data === null) return;
  Object.values(data).forEach((part, index) => {
    if (typeof part === 'object') positions.set(part, index);
    notePositions(part, positions);
  });
}

function updated(node: unknown, before: Json | undefined, after: Json, positions: Map<Json, number>): Node {
  if (jsonEqual(before, after) && node !== null) return node as Node;
  const { comment, commentBefore } = (node ?? {}) as Partial<Node>;
  if (Array.isArray(after)) {
    const list = isSeq(node) ? node : Object.assign(new YAMLSeq(), { commentBefore: comment ?? commentBefore });
    const earlier = isSeq(node) && Array.isArray(before) ? before : [];
    if (earlier.length === 0) list.flow = false;
    list.items = after.map((item) => {
      const index = (typeof item === 'object' ? positions.get(item) : earlier.indexOf(item)) ?? -1;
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
