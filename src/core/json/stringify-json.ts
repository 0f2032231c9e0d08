import { compareBytewise, type Json } from './data.js';
import { toJson } from './to-json.js';

/** How `stringifyJson` lays out its text. */
export interface StringifyJsonOptions {
  /** Spaces for each level. By default all is on one line. */
  indent?: number | undefined;
}

/**
 * Writes a value as keelson sends it: every digit of a `bigint`, and a `Date` with six fractional digits.
 * A value that JSON cannot hold, such as `NaN`, a `Map` or a cycle, is an error that names its path.
 */
export function stringifyJson(value: unknown, { indent = 0 }: StringifyJsonOptions = {}): string {
  return write(toJson(value), { step: ' '.repeat(indent), isSorted: () => false }, indent > 0 ? '\n' : '');
}

/** A faster `stringifyJson` for what is plain data already, as the result of `toJson` or `parseJson` is. */
export function stringifyData(data: object): string {
  // A program may have given BigInt a `toJSON`, with which `JSON.stringify` would write a string.
  if ('toJSON' in BigInt.prototype) return stringifyJson(data);
  try {
    return JSON.stringify(data);
  } catch {
    // The data holds a `bigint`.
    return stringifyJson(data);
  }
}

/**
 * Writes data byte for byte as Go's encoding/json does, with sorted keys and its escapes for HTML.
 * kubectl's last-applied annotation and kustomize's name hashes depend on those bytes.
 */
export function stringifyGoJson(data: Json, indent: number = 0): string {
  return writeAsGo(data, indent, () => true);
}

/**
 * Like `stringifyGoJson`, but keeps the order of keys, as Go does for a struct. A mapping with a numeric key is sorted
 * all the same: JavaScript has moved that key to the front, and only a Go map, which Go sorts, can have such a key.
 */
export function stringifyOrderedGoJson(data: Json, indent: number = 0): string {
  return writeAsGo(data, indent, ([first = '']) => /^\d+$/.test(first));
}

function writeAsGo(data: Json, indent: number, isSorted: Layout['isSorted']): string {
  const text = write(data, { step: ' '.repeat(indent), isSorted }, indent > 0 ? '\n' : '');
  return text.replace(/[<>&\u2028\u2029]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

interface Layout {
  step: string;
  isSorted: (keys: string[]) => boolean;
}

function write(data: Json, layout: Layout, margin: string): string {
  if (typeof data === 'string') return JSON.stringify(data);
  if (typeof data !== 'object' || data === null) return String(data);

  const inner = margin + layout.step;
  if (Array.isArray(data)) {
    const items = data.map((item) => write(item, layout, inner));
    return items.length === 0 ? '[]' : `[${inner}${items.join(`,${inner}`)}${margin}]`;
  }
  const keys = Object.keys(data);
  if (layout.isSorted(keys)) keys.sort(compareBytewise);
  const colon = margin === '' ? ':' : ': ';
  const fields = keys.map((key) => JSON.stringify(key) + colon + write(data[key]!, layout, inner));
  return fields.length === 0 ? '{}' : `{${inner}${fields.join(`,${inner}`)}${margin}}`;
}
