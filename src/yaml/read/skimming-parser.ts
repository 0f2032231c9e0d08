import { type MappingNode, scalarNode, type YamlNode } from '../nodes.js';
import { chooseStyle } from '../write/choose-style.js';
import { compareKeys } from '../write/key-order.js';
import { MAX_SIMPLE_KEY, type Piece } from '../write/writer.js';
import { BlockParser } from './block-parser.js';
import { LiteralBlock } from './literal-block.js';
import type { SourceText } from './source-text.js';

const MAX_WORD = 32;
const MAYBE_ANCHOR = /&(?<=[\s[{,:]&)[\w-]/;

/** A mapping whose entries are read only if they are asked for. */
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

  /** What to write for it, if nothing has looked inside and it still stands at its indentation. */
  asWritten(indent: number): Piece<YamlNode>[] | undefined {
    return this.#entries === undefined && indent === this.#indent && !this.flow ? this.#pieces : undefined;
  }
}

/**
 * A parser for text that will be written again. The schemas of definitions are most of a large build, hardly any
 * transformer looks into them, and the tools that generate them sort and indent as our writer does. So their lines
 * are checked, and kept as text. Only the entries that the writer might spell differently become nodes.
 */
export class SkimmingParser extends BlockParser {
  readonly #words = new Set(['true', 'false']);
  #pieces: Piece<YamlNode>[] = [];
  /** The lines that have been passed since the last piece. */
  #runStart = 0;
  #runEnd = 0;
  /** With anchors, reading a text twice or late could give another result. */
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

  /** Passes a mapping. It gives up at a key that is out of order, or that the writer might put in quotes. */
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

  /** Whether a plain value is written as it was read, wherever it stands. */
  #isWord(plain: string): boolean {
    if (plain.length > MAX_WORD) return false;
    if (this.#words.has(plain)) return true;
    const isWord = /^[a-z][\w./-]*$/i.test(plain) && chooseStyle(plain) === 'plain';
    if (isWord) this.#words.add(plain);
    return isWord;
  }
}

/** Go's order has cycles among keys with digits, so there it takes the plain order too to rule out a duplicate. */
function follows(key: string, previous: string): boolean {
  return compareKeys(previous, key) < 0 && (key > previous || !/\d/.test(key + previous));
}
