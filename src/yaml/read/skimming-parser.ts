import { type MappingNode, scalarNode, type YamlNode } from '../nodes.js';
import { chooseStyle } from '../write/choose-style.js';
import { compareKeys } from '../write/key-order.js';
import { MAX_SIMPLE_KEY, type Piece } from '../write/writer.js';
import { BlockParser } from './block-parser.js';
import { LiteralBlock } from './literal-block.js';
import type { SourceText } from './source-text.js';

const MAX_WORD = 32;
const MAYBE_ANCHOR = /&(?<=[\s[{,:]&)[\w-]/;

/** A mapping that is kept as source text, and is parsed only if its entries are asked for. */
export class SkimmedMapping implements MappingNode {
  readonly type = 'mapping';
  source: SourceText;
  offset: number;
  flow = false;
  readonly #indent: number;
  readonly #pieces: Piece<YamlNode>[];
  readonly #read: () => MappingNode;
  #entries: Map<string, YamlNode> | undefined;

  constructor(source: SourceText, offset: number, indent: number, pieces: Piece<YamlNode>[], read: () => MappingNode) {
    this.source = source;
    this.offset = offset;
    this.#indent = indent;
    this.#pieces = pieces;
    this.#read = read;
  }

  get entries(): Map<string, YamlNode> {
    return (this.#entries ??= this.#read().entries);
  }

  set entries(entries: Map<string, YamlNode>) {
    this.#entries = entries;
  }

  /** The pieces to print at this indentation, if the entries have never been asked for. */
  asWritten(indent: number): Piece<YamlNode>[] | undefined {
    if (this.#entries !== undefined || this.flow) return undefined;
    if (indent === this.#indent) return this.#pieces;
    // The lines that are kept as text hold nothing that the writer would fold, so only their margin changes.
    const oldMargin = new RegExp(`^ {${this.#indent}}`, 'gm');
    const newMargin = ' '.repeat(indent);
    return this.#pieces.map((piece) =>
      typeof piece === 'string'
        ? piece.replace(oldMargin, newMargin)
        : { ...piece, indent: piece.indent - this.#indent + indent },
    );
  }

  cloneUnparsed(): MappingNode | undefined {
    if (this.#entries !== undefined || this.flow) return undefined;
    return new SkimmedMapping(this.source, this.offset, this.#indent, this.#pieces, this.#read);
  }
}

/**
 * A parser for input that will be printed again as YAML. The `openAPIV3Schema` of CRDs is most of a large build, hardly
 * any transformer looks inside it, and controller-gen sorts and indents it as keelson's writer does. So its lines are
 * only checked, and kept as text. An entry becomes a node only if the writer might print it differently.
 */
export class SkimmingParser extends BlockParser {
  readonly #words = new Set(['true', 'false']);
  #pieces: Piece<YamlNode>[] = [];
  /** The range of source lines that can be copied unchanged, and are not yet in `#pieces`. */
  #runStart = 0;
  #runEnd = 0;
  /** False if the text may have anchors, since parsing a part twice or late could then resolve an alias differently. */
  #maySkim: boolean | undefined;

  protected override mappingUnder(key: string, indent: number): MappingNode {
    const { cursor } = this;
    if (key !== 'openAPIV3Schema' || !(this.#maySkim ??= cursor.isOrdinary && !MAYBE_ANCHOR.test(cursor.text)))
      return this.blockMapping(indent);
    const start = cursor.pos;
    const read = (): MappingNode => this.#withoutSkimming(start, indent, () => this.blockMapping(indent));
    const pieces: Piece<YamlNode>[] = (this.#pieces = ['\n']);
    this.#runStart = this.#runEnd = 0;
    if (!this.#withoutSkimming(start, indent, () => this.#skim(indent))) return read();
    this.#endRun();
    return new SkimmedMapping(cursor.source, start, indent, pieces, read);
  }

  #withoutSkimming<Result>(start: number, indent: number, read: () => Result): Result {
    this.cursor.moveToLineHead(start, indent);
    this.#maySkim = false;
    const result = read();
    this.#maySkim = true;
    return result;
  }

  /** Skims a mapping. Returns false at a key that is out of the writer's order, or that the writer might quote. */
  #skim(indent: number): boolean {
    const { cursor } = this;
    this.enterCollection();
    let previous = '';
    let fits: boolean;
    do {
      const { pos, lineStart } = cursor;
      const match = this.matchCommonEntry();
      const key = match?.[1] ?? '';
      fits = key.length <= MAX_SIMPLE_KEY && follows(key, previous);
      if (!fits) break;
      previous = key;
      const plain = match![2];
      const nextIndent = match![3]?.length ?? Infinity;
      if (plain === undefined ? nextIndent === indent + 2 : nextIndent <= indent) {
        cursor.moveToLineHead(pos + match![0].length, nextIndent);
        if (plain === undefined || this.#isWord(plain)) this.#keepLines(lineStart, cursor.lineStart);
        else this.#keepEntry(key, scalarNode(plain, 'plain', cursor.source, pos), indent);
        if (plain === undefined) fits = this.#skim(nextIndent);
        continue;
      }
      const part = this.valueAfterKey(pos + key.length, indent);
      const end =
        part instanceof LiteralBlock && part.offset === pos + key.length + 2
          ? part.endAsWritten(indent + 2)
          : undefined;
      part.offset = pos;
      if (end === undefined) this.#keepEntry(key, part, indent);
      else this.#keepLines(lineStart, end);
    } while (fits && this.atNextEntry(indent));
    this.leaveCollection();
    return fits;
  }

  #keepLines(start: number, end: number): void {
    if (this.#runEnd !== start) {
      this.#endRun();
      this.#runStart = start;
    }
    this.#runEnd = end;
  }

  #keepEntry(key: string, part: YamlNode, indent: number): void {
    this.#endRun();
    this.#pieces.push({ key, part, indent });
  }

  #endRun(): void {
    if (this.#runEnd > this.#runStart) this.#pieces.push(this.cursor.text.slice(this.#runStart, this.#runEnd));
    this.#runStart = this.#runEnd = 0;
  }

  /** Whether the writer prints this plain value unchanged at any indentation, with no quotes and no folding. */
  #isWord(plain: string): boolean {
    if (plain.length > MAX_WORD) return false;
    if (this.#words.has(plain)) return true;
    const isWord = /^[a-z][\w./-]*$/i.test(plain) && chooseStyle(plain) === 'plain';
    if (isWord) this.#words.add(plain);
    return isWord;
  }
}

/**
 * Whether `key` sorts after `previous`. go-yaml's order has cycles among keys with digits, so those must also be in
 * plain string order, or a duplicate key could go unnoticed.
 */
function follows(key: string, previous: string): boolean {
  return compareKeys(previous, key) < 0 && (key > previous || !/\d/.test(key + previous));
}
