// Reading and editing the nodes of an object, with the effects on quoting that kustomize's own edits have.
import type { Json } from '../../core/json/data.js';
import {
  type MappingNode,
  mappingNode,
  type Place,
  type ScalarNode,
  scalarNode,
  sequenceNode,
  type YamlNode,
} from '../../yaml/nodes.js';
import { parseInteger, resolvePlain } from '../../yaml/read/resolve.js';
import { asGoTimestamp } from '../../yaml/read/timestamp.js';

/** The tag of a scalar that a transformer wrote without a type. Its text decides, until a patch makes it a string. */
export const UNTYPED: string = '';

export function isNull(node: YamlNode): boolean {
  if (node.type !== 'scalar') return false;
  if (node.tag !== undefined) return node.tag === '!!null';
  return node.style === 'plain' && node.text.length <= 4 && resolvePlain(node.text, 'kustomize') === null;
}

/** The node, unless it is absent or null. */
export function present(node: YamlNode | undefined): YamlNode | undefined {
  return node === undefined || isNull(node) ? undefined : node;
}

export function isEmptyCollection(node: YamlNode): boolean {
  return node.type === 'mapping' ? node.entries.size === 0 : node.type === 'sequence' && node.items.length === 0;
}

export function child(node: YamlNode | undefined, key: string): YamlNode | undefined {
  return node?.type === 'mapping' ? node.entries.get(key) : undefined;
}

/** A scalar's text as it was written. Anything else has the empty text. */
export function textOf(node: YamlNode | undefined): string {
  return node?.type === 'scalar' ? node.text : '';
}

/** The texts of a mapping such as `labels`. */
export function textsOf(node: YamlNode | undefined): Record<string, string> {
  return node?.type === 'mapping'
    ? Object.fromEntries([...node.entries].map(([key, value]) => [key, textOf(value)]))
    : {};
}

/** Whether kustomize puts quotes around a string as it sets it, lest YAML 1.1 read it as something else. */
export function isAmbiguous(text: string): boolean {
  return text !== '' && typeof resolvePlain(text, 'kubectl') !== 'string';
}

/** A scalar that is a string whatever its text. */
export function stringNode(text: string, { source, offset }: Place): ScalarNode {
  const node = scalarNode(text, 'plain', source, offset);
  if (isAmbiguous(text)) node.style = 'double';
  node.tag = '!!str';
  return node;
}

/** A string that takes the place of another node, and so the quotes that an author gave that one. */
export function stringInPlaceOf(text: string, place: Place | YamlNode): ScalarNode {
  const node = stringNode(text, place);
  if ('authored' in place) node.authored = place.authored;
  return node;
}

/** The author's quotes for a value that is written over another: its own, or else the old one's. */
export function quotesAfterOverwrite(old: ScalarNode, value: YamlNode): ScalarNode['authored'] {
  return value.type === 'scalar' && value.authored !== 'plain' ? value.authored : old.authored;
}

/** An unquoted scalar, whose text decides its type. */
export function plainNode(text: string, { source, offset }: Place): ScalarNode {
  return scalarNode(text, 'plain', source, offset);
}

export function emptyNode(type: YamlNode['type'], place: Place): YamlNode {
  if (type === 'scalar') return plainNode('', place);
  return (type === 'mapping' ? mappingNode : sequenceNode)(false, place.source, place.offset);
}

/** Gives a scalar a new text under its old quotes. If it had none, the new text decides its type. */
export function setText(node: ScalarNode, text: string): void {
  node.text = text;
  node.tag = UNTYPED;
}

/** Sets a key to a string. An old scalar there keeps its quotes, which a later patch can tell. */
export function setString(mapping: MappingNode, key: string, text: string): void {
  const old = mapping.entries.get(key);
  const node = stringNode(text, old ?? mapping);
  if (old?.type === 'scalar') Object.assign(node, { style: old.style, authored: old.authored });
  mapping.entries.set(key, node);
}

/** The mapping under a key, which is made if there is none. */
export function ensureMapping(parent: MappingNode, key: string): MappingNode {
  const existing = parent.entries.get(key);
  if (existing?.type === 'mapping') return existing;
  const made = mappingNode(false, parent.source, parent.offset);
  parent.entries.set(key, made);
  return made;
}

/** Nodes for plain data, as if it had been read from JSON. */
export function fromData(data: Json, place: Place): YamlNode {
  const { source, offset } = place;
  if (typeof data === 'string') return Object.assign(plainNode(data, place), { style: 'double' });
  if (typeof data !== 'object' || data === null) return plainNode(String(data), place);
  if (Array.isArray(data)) {
    const sequence = sequenceNode(true, source, offset);
    sequence.items = data.map((item) => fromData(item, place));
    return sequence;
  }
  const mapping = mappingNode(true, source, offset);
  for (const [key, value] of Object.entries(data)) mapping.entries.set(key, fromData(value, place));
  return mapping;
}

/** The type that a scalar's spelling gives it, as a tag. */
export function tagOf({ text, style, tag }: ScalarNode): string {
  if (tag !== undefined && tag !== UNTYPED && tag !== '!') return tag;
  const value = style === 'plain' ? resolvePlain(text, 'kustomize') : text;
  if (typeof value === 'string')
    return style === 'plain' && asGoTimestamp(text) !== undefined ? '!!timestamp' : '!!str';
  if (typeof value === 'boolean') return '!!bool';
  return value === null ? '!!null' : parseInteger(text) === undefined ? '!!float' : '!!int';
}

/** For messages. */
export function describeType({ type }: YamlNode): string {
  return type === 'sequence' ? 'a list' : `a ${type}`;
}

/** Whether two nodes hold the same keys and texts. */
export function sameContent(a: YamlNode, b: YamlNode | undefined): boolean {
  if (a.type === 'scalar') return b?.type === 'scalar' && a.text === b.text && tagOf(a) === tagOf(b);
  if (a.type === 'sequence') {
    return (
      b?.type === 'sequence' &&
      a.items.length === b.items.length &&
      a.items.every((item, index) => sameContent(item, b.items[index]))
    );
  }
  return (
    b?.type === 'mapping' &&
    a.entries.size === b.entries.size &&
    [...a.entries].every(([key, value]) => sameContent(value, b.entries.get(key)))
  );
}
