import { compareBytewise, type Json } from '../core/json/data.js';
import { formatNumber } from '../yaml/write/format-number.js';

/** A value as Go's `%v` writes it, such as `map[app:web]` or `[80 443]`. kubectl prints table cells this way. */
export function goText(value: Json): string {
  if (value === null) return '<nil>';
  if (typeof value !== 'object') return typeof value === 'number' ? formatNumber(value) : String(value);
  if (Array.isArray(value)) return `[${value.map(goText).join(' ')}]`;
  const keys = Object.keys(value).sort(compareBytewise);
  return `map[${keys.map((key) => `${key}:${goText(value[key]!)}`).join(' ')}]`;
}
