import type { Json, JsonObject } from '../core/data.js';
import { toJson } from '../core/to-json.js';
import { chooseQuotes, chooseStyle } from './choose-style.js';
import { formatNumber } from './format-number.js';
import { compareKeys } from './key-order.js';
import { endsLine, writeString } from './write-string.js';

/** A longer key, in bytes, is written after `? `. */
const MAX_SIMPLE_KEY = 128;

/**
 * Writes a value as YAML, with the bytes that kubectl and kustomize print: sorted keys, their quoting, their folding.
 * It takes what `stringifyJson` takes.
 */
export function stringify(value: unknown): string {
  return writeDocuments([toJson(value)]);
}

/** Writes one document for each value, as `stringify` does, with `---` between them. */
export function stringifyAll(values: readonly unknown[]): string {
  return writeDocuments(values.map(toJson));
}

/** For each mapping or list, the quotes to put around some of its strings, by key or index. */
export type KeptQuotes = Map<object, Map<string | number, 'single' | 'double'>>;

/** `stringifyAll` for what is known to be plain data. */
export function writeDocuments(documents: readonly Json[]): string {
  return writeEach(documents).join('---\n');
}

export function writeEach(documents: readonly Json[], quotes?: KeptQuotes): string[] {
  const writer = new Writer(quotes);
  return documents.map((document) => writer.document(document));
}

class Writer {
  #output = '';
  /** Objects repeat few keys many times. */
  readonly #writtenKeys = new Map<string, string>();

  readonly #quotes: KeptQuotes | undefined;

  constructor(quotes: KeptQuotes | undefined) {
    this.#quotes = quotes;
  }

  document(data: Json): string {
    this.#output = '';
    this.#value(data, '', isFilled(data) ? '' : '  ');
    return this.#output;
  }

  /** Writes a value after `lead`, which is the line so far, and ends the line. Later lines start with `margin`. */
  #value(data: Json, lead: string, margin: string, quote?: 'single' | 'double'): void {
    if (typeof data === 'string') {
      const style = quote === undefined ? chooseStyle(data) : chooseQuotes(data, quote);
      this.#output += lead + writeString(data, style, lead.length, margin) + (endsLine(data, style) ? '' : '\n');
    } else if (typeof data !== 'object' || data === null) {
      this.#output += `${lead}${typeof data === 'number' ? formatNumber(data) : String(data)}\n`;
    } else if (Array.isArray(data)) {
      this.#sequence(data, lead, margin);
    } else {
      this.#mapping(data, lead, margin);
    }
  }

  #sequence(items: Json[], lead: string, margin: string): void {
    if (items.length === 0) this.#output += `${lead}[]\n`;
    const inner = `${margin}  `;
    for (let index = 0; index < items.length; index++) {
      this.#value(items[index]!, `${index === 0 ? lead : margin}- `, inner, this.#quotes?.get(items)?.get(index));
    }
  }

  #mapping(object: JsonObject, lead: string, margin: string): void {
    const keys = Object.keys(object);
    if (keys.length === 0) this.#output += `${lead}{}\n`;
    if (keys.length > 1) keys.sort(compareKeys);
    const inner = `${margin}  `;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index]!;
      const value = object[key]!;
      const start = index === 0 ? lead : margin;
      const writtenKey = this.#simpleKey(key);
      if (writtenKey === undefined) {
        this.#value(key, `${start}? `, inner);
        this.#value(value, `${margin}: `, inner);
      } else if (isFilled(value)) {
        this.#output += `${start}${writtenKey}:\n`;
        const nested = Array.isArray(value) ? margin : inner;
        this.#value(value, nested, nested);
      } else {
        this.#value(value, `${start}${writtenKey}: `, inner, this.#quotes?.get(object)?.get(key));
      }
    }
  }

  #simpleKey(key: string): string | undefined {
    let written = this.#writtenKeys.get(key);
    if (written === undefined && isSimpleKey(key)) {
      // Go leaves `<<` unquoted, and then reads its own output as a merge.
      written = writeString(key, key === '<<' ? 'double' : chooseStyle(key), -Infinity, '');
      this.#writtenKeys.set(key, written);
    }
    return written;
  }
}

function isSimpleKey(key: string): boolean {
  if (/[\n\r\x85\u2028\u2029]/.test(key)) return false;
  return key.length * 3 <= MAX_SIMPLE_KEY || new TextEncoder().encode(key).length <= MAX_SIMPLE_KEY;
}

/** Whether a value is a collection with something in it. */
function isFilled(data: Json): boolean {
  if (typeof data !== 'object' || data === null) return false;
  if (Array.isArray(data)) return data.length > 0;
  for (const key in data) if (Object.hasOwn(data, key)) return true;
  return false;
}
