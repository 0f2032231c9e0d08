import type { ScalarValue } from '../read/resolve.js';
import { chooseLineStyle, chooseQuotes, chooseStyle } from './choose-style.js';
import { formatNumber } from './format-number.js';
import { compareKeys } from './key-order.js';
import { endsLine, writeString } from './write-string.js';

/** One level of a tree. */
export type Opened<Part> = ScalarValue | readonly Part[] | ReadonlyMap<string, Part>;

/** Text that is ready, or an entry that is still to be written, on a line of its own. */
export type Piece<Part> = string | { key: string; part: Part; indent: number };

/** How to read the tree that is to be written, so that a build's nodes need not become plain data first. */
export interface TreeView<Part> {
  open(part: Part, parent: Part | undefined): Opened<Part>;
  /** A shortcut: all that follows a key's colon, if that is at hand for this indentation. */
  asWritten?: ((part: Part, indent: number, parent: Part) => readonly Piece<Part>[] | undefined) | undefined;
  /** The quotes that a string is to have, if Go's choice is not wanted. */
  quotesOf?: ((part: Part) => 'single' | 'double' | undefined) | undefined;
  /** Gives every line of a string a line of its own, even where Go escapes the breaks. */
  showsLines?: boolean | undefined;
}

/** A longer key, in bytes, is written after `? `. */
export const MAX_SIMPLE_KEY: number = 128;
/** Joining this many lines at a time lets their pieces die young, which spares the collector copying them. */
const LINES_PER_BLOCK = 256;

/** Writes documents with the bytes of Go's YAML. */
export class Writer<Part> {
  readonly #view: TreeView<Part>;
  /** Objects repeat few keys many times. */
  readonly #writtenKeys = new Map<string, string>();
  readonly #margins: string[] = [];
  #lines: string[] = [];
  #blocks = '';

  constructor(view: TreeView<Part>) {
    this.#view = view;
  }

  document(root: Part): string {
    const opened = this.#view.open(root, undefined);
    this.#value(root, opened, '', isFilled(opened) ? '' : '  ');
    const text = this.#blocks + this.#lines.join('');
    this.#lines = [];
    this.#blocks = '';
    return text;
  }

  /** Writes a value after `lead`, which is the line so far, and ends the line. Later lines start with `margin`. */
  #value(part: Part, opened: Opened<Part>, lead: string, margin: string): void {
    if (typeof opened === 'string') this.#string(opened, lead, margin, this.#view.quotesOf?.(part));
    else if (typeof opened === 'number') this.#emit(`${lead}${formatNumber(opened)}\n`);
    else if (typeof opened !== 'object' || opened === null) this.#emit(`${lead}${opened}\n`);
    else if ('size' in opened) this.#mapping(part, opened, lead, margin);
    else this.#sequence(part, opened, lead, margin);
  }

  #string(text: string, lead: string, margin: string, quotes?: 'single' | 'double'): void {
    const usual = quotes === undefined ? chooseStyle(text) : chooseQuotes(text, quotes);
    const style = this.#view.showsLines === true && text.includes('\n') ? chooseLineStyle(text) : usual;
    this.#emit(lead + writeString(text, style, lead.length, margin) + (endsLine(text, style) ? '' : '\n'));
  }

  #sequence(parent: Part, items: readonly Part[], lead: string, margin: string): void {
    if (items.length === 0) this.#emit(`${lead}[]\n`);
    const inner = this.#margin(margin.length + 2);
    for (let index = 0; index < items.length; index++) {
      const item = items[index]!;
      this.#value(item, this.#view.open(item, parent), `${index === 0 ? lead : margin}- `, inner);
    }
  }

  #mapping(parent: Part, entries: ReadonlyMap<string, Part>, lead: string, margin: string): void {
    if (entries.size === 0) this.#emit(`${lead}{}\n`);
    let start = lead;
    inKeyOrder(entries).forEach((part, key) => {
      this.#entry(parent, key, part, start, margin);
      start = margin;
    });
  }

  #entry(parent: Part, key: string, part: Part, lead: string, margin: string): void {
    const inner = this.#margin(margin.length + 2);
    const writtenKey = this.#writtenKeys.get(key) ?? this.#simpleKey(key);
    const pieces = writtenKey === undefined ? undefined : this.#view.asWritten?.(part, inner.length, parent);
    if (pieces !== undefined) {
      this.#emit(`${lead}${writtenKey}`);
      for (const piece of pieces) {
        if (typeof piece === 'string') this.#emit(piece);
        else this.#entry(part, piece.key, piece.part, this.#margin(piece.indent), this.#margin(piece.indent));
      }
      return;
    }
    const opened = this.#view.open(part, parent);
    if (writtenKey === undefined) {
      this.#string(key, `${lead}? `, inner);
      this.#value(part, opened, `${margin}: `, inner);
    } else if (isFilled(opened)) {
      this.#emit(`${lead}${writtenKey}\n`);
      const nested = Array.isArray(opened) ? margin : inner;
      this.#value(part, opened, nested, nested);
    } else {
      this.#value(part, opened, `${lead}${writtenKey} `, inner);
    }
  }

  #emit(line: string): void {
    if (this.#lines.push(line) < LINES_PER_BLOCK) return;
    this.#blocks += this.#lines.join('');
    this.#lines = [];
  }

  /** A margin made by appending to another would be a chain of pieces, walked anew for every line that it starts. */
  #margin(width: number): string {
    return (this.#margins[width >> 1] ??= Array.from({ length: width + 1 }, () => '').join(' '));
  }

  /** A key with its colon, unless it needs the `? ` form. */
  #simpleKey(key: string): string | undefined {
    const isShort = key.length * 3 <= MAX_SIMPLE_KEY || new TextEncoder().encode(key).length <= MAX_SIMPLE_KEY;
    if (!isShort || /[\n\r\x85\u2028\u2029]/.test(key)) return undefined;
    // Go leaves `<<` unquoted, and then reads its own output as a merge.
    const written = `${writeString(key, key === '<<' ? 'double' : chooseStyle(key), -Infinity, '')}:`;
    this.#writtenKeys.set(key, written);
    return written;
  }
}

/** Generated files are mostly in order already, and checking that costs far less than sorting. */
function inKeyOrder<Part>(entries: ReadonlyMap<string, Part>): ReadonlyMap<string, Part> {
  if (entries.size < 2) return entries;
  const keys = [...entries.keys()];
  for (let index = 1; index < keys.length; index++) {
    if (compareKeys(keys[index - 1]!, keys[index]!) > 0)
      return new Map(keys.sort(compareKeys).map((key) => [key, entries.get(key)!]));
  }
  return entries;
}

/** Whether a value is a collection with something in it. */
function isFilled<Part>(opened: Opened<Part>): boolean {
  return typeof opened === 'object' && opened !== null && ('size' in opened ? opened.size : opened.length) > 0;
}
