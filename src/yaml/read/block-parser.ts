import { isManifestError, type ManifestError } from '../../core/errors.js';
import { MAX_SYNTAX_ERRORS } from '../../core/limits.js';
import { type MappingNode, mappingNode, scalarNode, sequenceNode, type YamlNode } from '../nodes.js';
import { COLON, type Cursor, DASH, END, QUESTION_MARK } from './cursor.js';
import { FlowParser, MAX_IMPLICIT_KEY } from './flow-parser.js';
import { MappingBuilder } from './mapping-builder.js';
import type { Properties } from './properties.js';
import { scanBlockScalar } from './scan-block-scalar.js';

/** What a block value follows: `---`, `- `, `key:`, or the `? ` or `: ` of an explicit entry. */
type Opener = 'document' | 'item' | 'key' | 'explicit';

const KEY = '(?!(?:y|n|yes|no|on|off|true|false|null):)[a-z][\\w./-]*';
/**
 * Matches the commonest kind of line. The groups are the key; its value, if that is plain and has no colon; and the
 * next line's indentation, if that line starts with a key of the same kind.
 */
const COMMON_ENTRY = new RegExp(
  `(${KEY}):(?:(?: ([a-z\\d][^\\n\\0:#]*)(?<![ \\t]))?\\n( *)(?=${KEY}:[ \\n])|(?=[ \\n]))`,
  'iy',
);

// oxlint-disable-next-line no-control-regex -- NUL marks the end of the text
const NEXT_DOCUMENT = /\n---[ \t\n\0]/g;

const PIPE = 0x7c;
const GREATER_THAN = 0x3e;

/** Parses documents and block collections, whose structure is set by indentation. It accepts what go-yaml accepts. */
export class BlockParser extends FlowParser {
  #documentStart = 0;

  /**
   * Yields each document as soon as it is parsed, so an error in a later one is thrown only when that one is reached.
   */
  *documents(): Generator<YamlNode, void> {
    const cursor: Cursor = this.cursor;
    cursor.skip(cursor.json ? 'anywhere' : 'nowhere');
    for (let isFirst = true; cursor.peek() !== END; isFirst = false) {
      // kubectl reads JSON objects that simply follow one another.
      const isJson = cursor.json && cursor.peek() === 0x7b;
      this.#openDocument(isFirst || isJson);
      this.#documentStart = cursor.pos;
      const document = this.#node(-1, 'document', undefined);
      this.properties.endDocument();
      yield document;
      cursor.skip('on this line');
      while (cursor.atMarker('...')) {
        cursor.pos += 3;
        cursor.skip('on this line');
        if (!cursor.atBoundary()) cursor.fail('after "...", a document must start with "---"');
      }
    }
  }

  /** As `documents`, but a syntax error goes to `onFault`, and the parse goes on at the next `---`. */
  *documentsDespiteFaults(onFault: (fault: ManifestError) => void): Generator<YamlNode, void> {
    const { cursor } = this;
    for (let count = 1; ; count++) {
      try {
        return yield* this.documents();
      } catch (error) {
        if (!isManifestError(error)) throw error;
        onFault(error);
      }
      NEXT_DOCUMENT.lastIndex = this.#documentStart;
      const next = NEXT_DOCUMENT.exec(cursor.text);
      if (next === null) return;
      cursor.moveToLineHead(next.index + 1, 0);
      this.leaveAllCollections();
      if (count === MAX_SYNTAX_ERRORS)
        return onFault(cursor.source.errorAt(cursor.pos, `after ${count} syntax errors, the rest is not read`));
    }
  }

  #openDocument(mayBeBare: boolean): void {
    const cursor: Cursor = this.cursor;
    const start = cursor.pos;
    this.properties.startDocument();
    while (cursor.column() === 0 && cursor.peek() === 0x25) {
      this.properties.readDirective();
      cursor.skip('nowhere');
    }
    if (cursor.atMarker('---')) cursor.pos += 3;
    else if (cursor.pos > start || cursor.atMarker('...')) cursor.fail('expected "---" to start a document');
    else if (!mayBeBare)
      cursor.fail('this belongs to no value above it; check its indentation, or put "---" before it');
  }

  /**
   * Parses a value inside the collection at `indent`. `outer` is an anchor or a tag written for it on an earlier line.
   */
  #node(indent: number, opener: Opener, outer: Properties | undefined): YamlNode {
    const cursor: Cursor = this.cursor;
    const { properties } = this;
    const isCompact = opener === 'item' || opener === 'explicit';
    const origin = cursor.pos;
    cursor.skip(isCompact ? 'nowhere' : 'on this line');

    const start = cursor.pos;
    const column = cursor.column();
    const startsLine = start === cursor.lineHead;
    if (cursor.atBoundary() || (startsLine && column <= indent && !this.#continuesAtMargin(indent, opener))) {
      return this.emptyNode(origin, outer);
    }
    const mayOpenBlock = startsLine || isCompact;
    if (mayOpenBlock && cursor.atIndicator(DASH)) return properties.attach(this.#sequence(column, indent), outer);
    if (mayOpenBlock && cursor.atIndicator(QUESTION_MARK)) return properties.attach(this.blockMapping(column), outer);

    // An anchor or a tag on a key's line belongs to the key. On a line of its own, it belongs to the whole value.
    const own = properties.atProperty() ? this.#propertiesOnLine() : undefined;
    if (own !== undefined && (cursor.lineStart > start || cursor.peek() === END)) {
      return this.#node(indent, opener, properties.combine(outer, own, start));
    }

    const code = cursor.peek();
    let node: YamlNode;
    if (code === PIPE || code === GREATER_THAN) {
      node = scanBlockScalar(cursor, indent);
    } else {
      node = this.#possibleKey(indent, own);
      if (cursor.atIndicator(COLON) && cursor.pos !== cursor.lineHead) {
        if (!mayOpenBlock || !this.fitsImplicitKey(start)) {
          cursor.fail('a key cannot stand here; check the indentation, or quote a value that holds ": "');
        }
        return properties.attach(this.blockMapping(column, node), outer);
      }
      if (outer === undefined) return node;
      if (code === 0x2a) cursor.fail('an alias cannot have an anchor or a tag', start);
    }
    return properties.attach(node, own === undefined ? outer : properties.combine(outer, own, start));
  }

  /**
   * Whether a value starts at its parent's own indentation. YAML allows that for a list, and go-yaml also for `|` and
   * `>`.
   */
  #continuesAtMargin(indent: number, opener: Opener): boolean {
    const { cursor } = this;
    if (cursor.column() < indent) return false;
    return cursor.peek() === PIPE || cursor.peek() === GREATER_THAN || (opener !== 'item' && cursor.atIndicator(DASH));
  }

  #propertiesOnLine(): Properties {
    const { cursor, properties } = this;
    const { lineStart } = cursor;
    let own: Properties | undefined;
    do {
      own = properties.readProperty(own);
      cursor.skip('on this line');
    } while (cursor.lineStart === lineStart && properties.atProperty());
    return own;
  }

  /** Reads a value, and moves on to the token after it, which tells whether it was a key. */
  #possibleKey(indent: number, own: Properties | undefined): YamlNode {
    const { cursor } = this;
    if (own !== undefined && cursor.atIndicator(COLON)) return this.emptyNode(cursor.pos, own);
    const node = this.inlineNode(indent, false, own);
    if (cursor.peek() !== COLON) cursor.skip('on this line');
    return node;
  }

  /** Parses a block mapping. If the caller has read its first key already, the cursor must be at that key's colon. */
  protected blockMapping(indent: number, firstKey?: YamlNode): MappingNode {
    const { cursor } = this;
    this.enterCollection();
    const mapping = new MappingBuilder(mappingNode(false, cursor.source, firstKey?.offset ?? cursor.pos), cursor.rules);
    let key = firstKey;
    do {
      if (key === undefined && this.#commonEntries(indent, mapping)) continue;
      if (key === undefined && cursor.atIndicator(QUESTION_MARK)) {
        this.#explicitEntry(indent, mapping);
      } else {
        key ??= this.#implicitKey(indent);
        mapping.add(key, this.valueAfterKey(cursor.pos, indent));
        key = undefined;
      }
    } while (this.atNextEntry(indent));
    this.leaveCollection();
    return mapping.node;
  }

  /**
   * A fast path for the lines that make up most of a manifest: a word as the key, followed by plain text or by a
   * mapping on the next line. It stops at any other line, and returns whether it read at least one entry.
   */
  #commonEntries(indent: number, mapping: MappingBuilder): boolean {
    const { cursor } = this;
    const { source } = cursor;
    const first = cursor.pos;
    for (let start = first; ; start = cursor.pos) {
      const match = this.matchCommonEntry();
      if (match === null || match[1]!.length > MAX_IMPLICIT_KEY) return start > first;
      const key = match[1]!;
      const plain = match[2];
      const nextIndent = match[3]?.length ?? -1;
      let value: YamlNode;
      if (nextIndent >= 0 && (plain === undefined ? nextIndent > indent : nextIndent <= indent)) {
        cursor.moveToLineHead(start + match[0].length, nextIndent);
        value = plain === undefined ? this.mappingUnder(key, nextIndent) : scalarNode(plain, 'plain', source, start);
      } else {
        value = this.valueAfterKey(start + key.length, indent);
      }
      mapping.addNamed(key, start, value);
      if (cursor.pos !== cursor.lineHead || cursor.pos - cursor.lineStart !== indent) return true;
    }
  }

  protected matchCommonEntry(): RegExpExecArray | null {
    COMMON_ENTRY.lastIndex = this.cursor.pos;
    return COMMON_ENTRY.exec(this.cursor.text);
  }

  protected mappingUnder(_key: string, indent: number): MappingNode {
    return this.blockMapping(indent);
  }

  protected valueAfterKey(colon: number, indent: number): YamlNode {
    this.cursor.pos = colon + 1;
    return this.#node(indent, 'key', undefined);
  }

  #implicitKey(indent: number): YamlNode {
    const cursor: Cursor = this.cursor;
    const start = cursor.pos;
    if (cursor.atIndicator(DASH)) cursor.fail('a list item cannot stand among keys; check its indentation');
    const key = this.#possibleKey(indent, this.properties.atProperty() ? this.#propertiesOnLine() : undefined);
    if (!cursor.atIndicator(COLON) || !this.fitsImplicitKey(start)) {
      cursor.fail('expected "key: value", with a space after the colon', start);
    }
    return key;
  }

  #explicitEntry(indent: number, mapping: MappingBuilder): void {
    const { cursor } = this;
    cursor.pos++;
    const key = this.#node(indent, 'explicit', undefined);
    if (this.atNextEntry(indent) && cursor.atIndicator(COLON)) {
      cursor.pos++;
      mapping.add(key, this.#node(indent, 'explicit', undefined));
    } else {
      mapping.add(key, this.emptyNode(key.offset));
    }
  }

  #sequence(indent: number, parentIndent: number): YamlNode {
    const { cursor } = this;
    this.enterCollection();
    const sequence = sequenceNode(false, cursor.source, cursor.pos);
    do {
      if (!cursor.atIndicator(DASH)) {
        if (indent === parentIndent) break;
        cursor.fail('expected "- " for the next item of the list; check the indentation');
      }
      cursor.pos++;
      sequence.items.push(this.#node(indent, 'item', undefined));
    } while (this.atNextEntry(indent));
    this.leaveCollection();
    return sequence;
  }

  /** Moves to the token after an entry, and returns whether that starts another entry of the collection at `indent`. */
  protected atNextEntry(indent: number): boolean {
    const cursor: Cursor = this.cursor;
    cursor.skip('on this line');
    if (cursor.atBoundary()) return false;
    if (cursor.pos !== cursor.lineHead) cursor.fail('unexpected text after the value; quote the whole of it');
    if (cursor.column() > indent) cursor.fail('the indentation of this line matches no mapping or list above it');
    return cursor.column() === indent;
  }
}
