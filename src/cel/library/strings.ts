// Version 2 of cel-go's strings extension. The library has a later version, which counts UTF-16 units and not code points.
import type { CelValue } from '@bufbuild/cel';

import { chargeCharacters } from '../context.js';
import { formatText, quote } from './format-text.js';
import { define, orFail, type Overload, since, withOptional } from './overload.js';

export const STRINGS: Overload[] = [
  define('.charAt(string, int): string', (text: string, index: bigint) => Array.from(slice(text, index))[0] ?? ''),
  ...withOptional('.indexOf(string, string, int): int', (text: string, part: string, from?: bigint) =>
    search(text, part, from, (start) => text.indexOf(part, start)),
  ),
  ...withOptional('.lastIndexOf(string, string, int): int', (text: string, part: string, from?: bigint) =>
    search(text, part, from, (start) => text.lastIndexOf(part, start)),
  ),
  define('.contains(string, string): bool', (text: string, part: string) => {
    chargeSearch(text, part);
    return text.includes(part);
  }),
  define('.lowerAscii(string): string', (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase())),
  define('.upperAscii(string): string', (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase())),
  ...withOptional('.replace(string, string, string, int): string', replace),
  ...withOptional('.split(string, string, int): list<string>', split),
  ...withOptional('.substring(string, int, int): string', slice),
  define('.trim(string): string', (text: string) =>
    text.replace(/^\p{White_Space}+|(?<!\p{White_Space})\p{White_Space}+$/gu, ''),
  ),
  ...withOptional('.join(list<string>, string): string', (items: CelValue[], separator = '') =>
    join(
      items.map((item) => orFail(typeof item === 'string' ? item : undefined, 'a string')),
      separator,
    ),
  ),
  ...since(30, [
    define('.format(string, list<dyn>): string', formatText),
    define('strings.quote(string): string', quote),
  ]),
];

function chargeSearch(text: string, part: string): void {
  chargeCharacters((text.length * part.length) / 10);
}

function slice(text: string, start: bigint, end?: bigint): string {
  const points = Array.from(text);
  const stop = end ?? BigInt(points.length);
  if (start < 0n || start > stop || stop > points.length) throw new Error("an index is outside a string's range");
  return points.slice(Number(start), Number(stop)).join('');
}

/** `find` counts UTF-16 units, and `from` and the result count code points. */
function search(text: string, part: string, from: bigint | undefined, find: (start?: number) => number): bigint {
  chargeSearch(text, part);
  if (from !== undefined && part === '') return from;
  if (from !== undefined && from >= Array.from(text).length) return -1n;
  const index = find(from === undefined ? undefined : slice(text, 0n, from).length);
  return BigInt(index < 0 ? index : Array.from(text.slice(0, index)).length);
}

function join(parts: readonly string[], separator: string): string {
  chargeCharacters(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

/** A negative limit is no limit. With one, the last part holds the rest of the text. */
function split(text: string, separator: string, limit: bigint = -1n): string[] {
  const parts = separator === '' ? Array.from(text) : text.split(separator);
  if (limit < 0n || limit >= parts.length) return parts;
  const last = Number(limit) - 1;
  return limit === 0n ? [] : [...parts.slice(0, last), parts.slice(last).join(separator)];
}

function replace(text: string, old: string, replacement: string, limit: bigint = -1n): string {
  const parts = old === '' ? ['', ...Array.from(text), ''] : text.split(old);
  const count = limit < 0n ? parts.length : Number(limit) + 1;
  const rest = parts.slice(count).map((part) => old + part);
  return join(parts.slice(0, count), replacement) + rest.join('');
}
