import { isJsonObject, type Json } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import { formatLine } from '../../core/source.js';
import type { Subject } from '../subject.js';

/** The end of a message that says how to make a value one of the `expected` type, or `''`. */
export function adviceForType(subject: Subject, path: FieldPath, value: Json, expected: string): string {
  if (expected === 'a string') return typeof value === 'object' ? '' : '; put it in quotes';
  if (expected === 'a list') return isJsonObject(value) ? '; start each item with "- "' : '';
  if (typeof value !== 'string' || subject.isSecret(path, value)) return '';
  if (expected.startsWith('a quantity')) {
    const [, amount, unit = ''] = /^([\d.]{1,20}) ?([KMGTPE])i?B?$/i.exec(value) ?? [];
    const prefix = unit.toUpperCase();
    return amount === undefined ? '' : `; did you mean ${amount}${prefix}i or ${amount}${prefix.replace('K', 'k')}?`;
  }
  const quotedAt = /^(?:[-\d.]+|true|false)$/.test(value) ? subject.lastWriteTo(path)?.quotedAt : undefined;
  return quotedAt === undefined ? '' : `; kustomize keeps the quotes of ${formatLine(quotedAt)}, so remove them there`;
}
