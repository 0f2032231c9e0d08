import { Document, isMap, isScalar, isSeq, type Node, type Pair, visit, type YAMLMap, type YAMLSeq } from 'yaml';

import { isJsonObject, type Json, jsonEqual, type JsonObject } from '../../core/json/data.js';
import { formerIndex, type Positions, updated } from './update-nodes.js';

type Entry = Pair<Node, Node | null>;

/**
 * Writes changes into the text of a block mapping, and leaves every other line as it is. A comment on a line of its own
 * stays even if the entry below it is removed. Changes are made from the end of the text backwards, so that the offsets
 * of the nodes still to be changed remain valid.
 */
export class Splicer {
  text: string;
  readonly #positions: Positions;
  /** Whether a new list is indented under its key. */
  readonly #indentSeq: boolean;

  constructor(text: string, positions: Positions, indentSeq: boolean) {
    this.text = text.endsWith('\n') ? text : `${text}\n`;
    this.#positions = positions;
    this.#indentSeq = indentSeq;
  }

  mapping(node: YAMLMap, before: JsonObject, after: JsonObject): void {
    const entries = node.items as Entry[];
    const added = Object.entries(after).filter(([key]) => !Object.hasOwn(before, key));
    if (added.length > 0) this.#insert(endOf(node), this.#column(entries[0]!.key.range![0]), Object.fromEntries(added));
    for (const entry of entries.toReversed()) {
      const key = String(entry.key);
      if (!Object.hasOwn(before, key) || jsonEqual(before[key], after[key])) continue;
      const value = after[key];
      if (value === undefined) this.#remove(entry.key.range![0], endOfEntry(entry), entry.value);
      else if (isBlank(entry.value) || before[key] === null) this.#fill(entry, value);
      else this.#change(entry.value!, before[key]!, value);
    }
  }

  /**
   * Handles items that were changed, removed or appended. Any other edit fails `editYaml`'s check, and uses its
   * fallback.
   */
  #list(node: YAMLSeq, before: Json[], after: Json[]): void {
    const items = node.items as Node[];
    const dashOf = (item: Node): number => this.text.lastIndexOf('-', item.range![0] - 1);
    const kept = new Map(after.map((item) => [formerIndex(item, before, this.#positions), item]));
    const added = after.filter((item) => formerIndex(item, before, this.#positions) < 0);
    if (added.length > 0) this.#insert(endOf(node), this.#column(dashOf(items[0]!)), added);
    for (const [index, item] of [...items.entries()].reverse()) {
      if (!kept.has(index)) this.#remove(dashOf(item), endOf(item), item);
      else if (!jsonEqual(before[index], kept.get(index))) this.#change(item, before[index]!, kept.get(index)!);
    }
  }

  #change(node: Node, before: Json, after: Json): void {
    if (isMap(node) && !node.flow && isJsonObject(before) && isJsonObject(after))
      return this.mapping(node, before, after);
    if (isSeq(node) && !node.flow && Array.isArray(before) && Array.isArray(after))
      return this.#list(node, before, after);
    const [start, end] = node.range!;
    const margin = ' '.repeat(this.#column(start));
    const written = this.#write(updated(node, before, after, this.#positions), true).replace(/\n(?=.)/g, `\n${margin}`);
    // A block scalar's range includes its last line break, so the new text must keep one.
    return this.#replace(start, end, this.text[end - 1] === '\n' ? written : written.trimEnd());
  }

  /** Gives a value to a key that has none, or only `null` or empty brackets. */
  #fill({ key, value }: Entry, data: Json): void {
    const afterColon = this.text.indexOf(':', key.range![1]) + 1;
    const end = Math.max(afterColon, endOfEntry({ key, value } as Entry));
    if (typeof data !== 'object') {
      return this.#replace(afterColon, end, ` ${this.#write(this.#fresh(data), true).trimEnd()}`);
    }
    this.#insert(end, this.#column(key.range![0]) + (Array.isArray(data) && !this.#indentSeq ? 0 : 2), data);
    return this.#replace(afterColon, end, '');
  }

  /** Inserts `data` as new lines, after the line that ends at or after `offset`. */
  #insert(offset: number, indent: number, data: Json): void {
    const at = this.#lineEnd(offset);
    const lines = this.#write(this.#fresh(data), false);
    this.#replace(at, at, lines.replace(/(?<=^|\n)(?=[^\n])/g, ' '.repeat(indent)));
  }

  #remove(start: number, end: number, node: Node | null): void {
    const lineStart = start - this.#column(start);
    const next = this.#lineEnd(end);
    if (this.text.slice(lineStart, start).trim() === '')
      this.#replace(lineStart, next, this.#commentsIn(start, next, node));
    // The entry shares its line with the dash of a list item, so the next one moves up.
    else this.#replace(start, next + this.text.slice(next).search(/[^ ]|$/), '');
  }

  /** The comment lines in a range of the text. A line that starts with `#` inside a scalar is not a comment. */
  #commentsIn(start: number, end: number, node: Node | null): string {
    const scalars: number[][] = [];
    visit(node, { Scalar: (_, { range }) => void scalars.push(range!) });
    return [...this.text.slice(start, end).matchAll(/^[ \t]*#.*\n/gm)]
      .filter(({ index }) => !scalars.some(([from, to]) => from! <= start + index && start + index < to!))
      .join('');
  }

  #fresh(data: Json): Node {
    return updated(null, undefined, data, this.#positions);
  }

  /** Prints a node without its own comments and anchor, since those are still in the text around it. */
  #write(node: Node, isInline: boolean): string {
    const document = new Document(null, { schema: 'failsafe' });
    document.contents = Object.assign(node, { comment: null, commentBefore: null, spaceBefore: false, anchor: '' });
    visit(document, {
      Scalar(_, scalar) {
        if (isInline && scalar.type?.startsWith('BLOCK') === true) scalar.type = 'QUOTE_DOUBLE';
      },
    });
    return document.toString({ ...LAYOUT, indentSeq: this.#indentSeq, verifyAliasOrder: false });
  }

  #replace(start: number, end: number, text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
  }

  #column(offset: number): number {
    return offset - (this.text.slice(0, offset).lastIndexOf('\n') + 1);
  }

  #lineEnd(offset: number): number {
    return this.text.indexOf('\n', offset - 1) + 1;
  }
}

export const LAYOUT = { lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true } as const;

function isBlank(node: Node | null): boolean {
  return isMap(node) || isSeq(node) ? node.items.length === 0 : !hasText(node);
}

function hasText(node: Node | null): node is Node {
  return node !== null && !(isScalar(node) && node.range![0] === node.range![1]);
}

/** Where a node's last value ends. The `range` of a block collection may also include the comments after it. */
function endOf(node: Node): number {
  if (isMap(node) && !node.flow) return endOfEntry(node.items.at(-1) as Entry);
  return isSeq(node) && !node.flow ? endOf(node.items.at(-1) as Node) : node.range![1];
}

function endOfEntry({ key, value }: Entry): number {
  return endOf(hasText(value) ? value : key);
}
