import { chooseQuotes, chooseStyle } from './choose-style.js';
import { formatNumber } from './format-number.js';
import { compareKeys } from './key-order.js';
import type { ScalarValue } from './resolve.js';
import { endsLine, writeString } from './write-string.js';

/** One level of a tree. */
export type Opened<Part> = ScalarValue | readonly Part[] | ReadonlyMap<string, Part>;

/** How to read the tree that is to be written, so that a build's nodes need not become plain data first. */
export interface TreeView<Part> {
  open(part: Part, parent: Part | undefined): Opened<Part>;
  /** The quotes that a string is to have, if Go's choice is not wanted. */
  quotesOf?: ((part: Part) => 'single' | 'double' | undefined) | undefined;
}

/** A longer key, in bytes, is written after `? `. */
const MAX_SIMPLE_KEY = 128;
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
    const style = quotes === undefined ? chooseStyle(text) : chooseQuotes(text, quotes);
    this.#emit(lead + writeString(text, style, lead.length, margin) + (endsLine(text, style) ? '' : '\n'));
  }

  #sequence(parent: Part, items: readonly Part[], lead: string, margin: string): void {
    if (items.length === 0) this.#emit(`${lead}[]\n`);
    const inner = this.#marginInside(margin);
    for (let index = 0; index < items.length; index++) {
      const item = items[index]!;
      this.#value(item, this.#view.open(item, parent), `${index === 0 ? lead : margin}- `, inner);
    }
  }

  #mapping(parent: Part, entries: ReadonlyMap<string, Part>, lead: string, margin: string): void {
    if (entries.size === 0) this.#emit(`${lead}{}\n`);
    const keys = sortedKeys(entries);
    const inner = this.#marginInside(margin);
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index]!;
      const part = entries.get(key)!;
      const opened = this.#view.open(part, parent);
      const start = index === 0 ? lead : margin;
      const writtenKey = this.#writtenKeys.get(key) ?? this.#simpleKey(key);
      if (writtenKey === undefined) {
        this.#string(key, `${start}? `, inner);
        this.#value(part, opened, `${margin}: `, inner);
      } else if (isFilled(opened)) {
        this.#emit(`${start}${writtenKey}\n`);
        const nested = Array.isArray(opened) ? margin : inner;
        this.#value(part, opened, nested, nested);
      } else {
        this.#value(part, opened, `${start}${writtenKey} `, inner);
      }
    }
  }

  #emit(line: string): void {
    if (this.#lines.push(line) < LINES_PER_BLOCK) return;
    this.#blocks += this.#lines.join('');
    this.#lines = [];
  }

  /** A margin made by appending to another would be a chain of pieces, walked anew for every line that it starts. */
  #marginInside(margin: string): string {
    return (this.#margins[margin.length >> 1] ??= Array.from({ length: margin.length + 3 }, () => '').join(' '));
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
function sortedKeys(entries: ReadonlyMap<string, unknown>): string[] {
  const keys = [...entries.keys()];
  for (let index = 1; index < keys.length; index++) {
    if (compareKeys(keys[index - 1]!, keys[index]!) > 0) return keys.sort(compareKeys);
  }
  return keys;
}

/** Whether a value is a collection with something in it. */
function isFilled<Part>(opened: Opened<Part>): boolean {
  return typeof opened === 'object' && opened !== null && ('size' in opened ? opened.size : opened.length) > 0;
}
