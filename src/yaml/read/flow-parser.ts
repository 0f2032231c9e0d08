import { MAX_NESTING, TOO_DEEP } from '../../core/limits.js';
import { mappingNode, type ScalarNode, scalarNode, sequenceNode, type YamlNode } from '../nodes.js';
import { COLON, type Cursor, DASH, QUESTION_MARK } from './cursor.js';
import { MappingBuilder } from './mapping-builder.js';
import { type Properties, PropertyReader } from './properties.js';
import { scanPlain, scanQuoted } from './scan-inline-scalar.js';

const COMMA = 0x2c;
const CLOSING_BRACKET = 0x5d;
const CLOSING_BRACE = 0x7d;
/** YAML's limit on the length of a key that is written without `?`. */
export const MAX_IMPLICIT_KEY: number = 1024;

/** Reads the values that do not depend on indentation: aliases, plain and quoted scalars, `[…]` and `{…}`. */
export class FlowParser {
  protected readonly cursor: Cursor;
  protected readonly properties: PropertyReader;
  #depth = 0;

  constructor(cursor: Cursor) {
    this.cursor = cursor;
    this.properties = new PropertyReader(cursor);
  }

  /**
   * Parses the value at the cursor. `indent` is the enclosing block's, and `own` is the anchor or tag before the value.
   */
  protected inlineNode(indent: number, inFlow: boolean, own: Properties | undefined): YamlNode {
    const cursor: Cursor = this.cursor;
    const { source, pos } = cursor;
    const char = cursor.text.charAt(pos);
    let node: YamlNode;
    // Fast path: most scalars start with a lower-case letter, which is never YAML syntax.
    switch (char >= 'a' && char <= 'z' ? '' : char) {
      case '"':
        node = scalarNode(scanQuoted(cursor, '"'), 'double', source, pos);
        break;
      case "'":
        node = scalarNode(scanQuoted(cursor, "'"), 'single', source, pos);
        break;
      case '[':
        node = this.#sequence(indent);
        break;
      case '{':
        node = this.#mapping(indent);
        break;
      case '*':
        if (own !== undefined) cursor.fail('an alias cannot have an anchor or a tag');
        return this.properties.readAlias(this.#depth);
      default:
        if ((char < 'a' || char > 'z') && !this.#startsPlain(char, inFlow)) {
          cursor.fail(`a value cannot start with "${char}" here; quote it if it is text`);
        }
        node = scalarNode(scanPlain(cursor, indent, inFlow), 'plain', source, pos);
    }
    return this.properties.attach(node, own);
  }

  protected emptyNode(offset: number, own?: Properties): ScalarNode {
    return this.properties.attach(scalarNode('', 'plain', this.cursor.source, offset), own);
  }

  /** Whether what was read from `start` up to the cursor is short enough, and on one line, to be a key. */
  protected fitsImplicitKey(start: number): boolean {
    return this.cursor.lineStart <= start && this.cursor.pos - start <= MAX_IMPLICIT_KEY;
  }

  protected enterCollection(): void {
    if (++this.#depth > MAX_NESTING) this.cursor.fail(TOO_DEEP);
  }

  protected leaveCollection(): void {
    this.#depth--;
  }

  /** After a syntax error, which has left its collections open. */
  protected leaveAllCollections(): void {
    this.#depth = 0;
  }

  #startsPlain(char: string, inFlow: boolean): boolean {
    if (char === '-') return !this.cursor.atIndicator(DASH);
    if (char === '?' || char === ':') return !inFlow && !this.cursor.atIndicator(char.charCodeAt(0));
    return !',]}|>%@`&!'.includes(char);
  }

  #sequence(indent: number): YamlNode {
    const { cursor } = this;
    const sequence = sequenceNode(true, cursor.source, cursor.pos);
    this.#entries(CLOSING_BRACKET, (opening) => {
      const start = cursor.pos;
      const isExplicit = cursor.peek() === QUESTION_MARK;
      const item = this.#key(indent, opening);
      if (isExplicit || (cursor.peek() === COLON && this.fitsImplicitKey(start))) {
        this.enterCollection();
        const pair = new MappingBuilder(mappingNode(true, cursor.source, start), cursor.rules);
        pair.add(item, this.#value(indent, opening));
        this.leaveCollection();
        sequence.items.push(pair.node);
      } else {
        sequence.items.push(item);
      }
    });
    return sequence;
  }

  #mapping(indent: number): YamlNode {
    const { cursor } = this;
    const mapping = new MappingBuilder(mappingNode(true, cursor.source, cursor.pos), cursor.rules);
    this.#entries(CLOSING_BRACE, (opening) => {
      const start = cursor.pos;
      const isExplicit = cursor.peek() === QUESTION_MARK;
      const key = this.#key(indent, opening);
      // JSON allows a long key, or one whose colon is on a later line. Only a quoted key gets that leniency, since
      // otherwise a `// note` line would silently become part of the next key.
      const mayBeJsonKey = cursor.text[start] === '"' && cursor.peek() === COLON;
      const mayHaveValue = isExplicit || this.fitsImplicitKey(start) || (mayBeJsonKey && cursor.allowsJson(start));
      mapping.add(key, mayHaveValue ? this.#value(indent, opening) : this.emptyNode(start));
    });
    return mapping.node;
  }

  /** Parses from an opening bracket to its closing one, and calls `readEntry` at the start of each entry. */
  #entries(closing: number, readEntry: (opening: number) => void): void {
    const cursor: Cursor = this.cursor;
    this.enterCollection();
    const opening = cursor.pos++;
    this.#skip(opening);
    while (cursor.peek() !== closing) {
      readEntry(opening);
      if (cursor.peek() === closing) break;
      if (cursor.peek() !== COMMA) {
        const { line } = cursor.source.locate(opening);
        cursor.fail(`expected "," or the "${String.fromCharCode(closing)}" that closes the bracket of line ${line}`);
      }
      cursor.pos++;
      this.#skip(opening);
    }
    cursor.pos++;
    this.leaveCollection();
  }

  #key(indent: number, opening: number): YamlNode {
    if (this.cursor.peek() !== QUESTION_MARK) return this.#node(indent, opening, false);
    this.cursor.pos++;
    return this.#node(indent, opening, true);
  }

  #value(indent: number, opening: number): YamlNode {
    if (this.cursor.peek() !== COLON) return this.emptyNode(this.cursor.pos);
    this.cursor.pos++;
    return this.#node(indent, opening, true);
  }

  /** Reads a value between brackets, and moves on to the token after it. */
  #node(indent: number, opening: number, mayBeEmpty: boolean): YamlNode {
    const { cursor, properties } = this;
    this.#skip(opening);
    let own: Properties | undefined;
    while (properties.atProperty()) {
      own = properties.readProperty(own);
      this.#skip(opening);
    }
    const code = cursor.peek();
    const isAbsent = code === COMMA || code === COLON || code === CLOSING_BRACKET || code === CLOSING_BRACE;
    if (isAbsent && (mayBeEmpty || own !== undefined)) return this.emptyNode(cursor.pos, own);
    const node = this.inlineNode(indent, true, own);
    this.#skip(opening);
    return node;
  }

  #skip(opening: number): void {
    this.cursor.skip('anywhere');
    if (this.cursor.atBoundary()) this.cursor.fail('this bracket is never closed', opening);
  }
}
