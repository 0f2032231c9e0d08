// `"%s is %d".format([name, count])`, as version 2 of cel-go's strings extension prints it.
import { type CelValue, isCelList, isCelMap, isCelType, isCelUint } from '@bufbuild/cel';

import { compareBytewise } from '../../core/json/data.js';
import { chargeCharacters, giveUp } from '../context.js';
import { isOpaque, itemsOf, readable, typeNameOf } from '../values/values.js';
import { formatDouble } from './conversions.js';
import { orFail } from './overload.js';
import { formatDuration, formatTimestamp } from './times.js';

const RADIXES: Record<string, number> = { b: 2, o: 8, d: 10, x: 16, X: 16 };

const QUOTED: Record<string, string> = {
  '\x07': 'a',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
};

export function formatText(template: string, args: readonly CelValue[]): string {
  let next = 0;
  return template.replace(/%%|%(?:\.(\d+))?(.?)/gs, (clause, precision: string | undefined, verb: string) => {
    if (clause === '%%') return '%';
    if (next === args.length) throw new Error('a format has more clauses than arguments');
    const text = orFail(formatClause(verb, readable(args[next++]!), precision), `one that %${verb} can print`);
    chargeCharacters(text.length);
    return text;
  });
}

export function quote(text: string): string {
  return `"${text.replace(/[^ -\uffff]|["\\]/g, (each) => (each < ' ' ? (QUOTED[each] ? `\\${QUOTED[each]}` : each) : `\\${each}`))}"`;
}

function formatClause(verb: string, value: CelValue, precision: string = '6'): string | undefined {
  if (verb === 's') return formatValue(value, false);
  if (verb === 'e' || (verb === 'f' && (typeof value === 'string' || Number(precision) > 20)))
    giveUp(`it prints a number with %${verb}`);
  if (verb === 'f') return typeof value === 'number' ? formatFixed(value, Number(precision), true) : undefined;
  const integer = isCelUint(value) ? value.value : verb === 'b' && typeof value === 'boolean' ? BigInt(value) : value;
  const bytes = typeof value === 'string' ? new TextEncoder().encode(value) : value;
  let digits: string | undefined;
  if (typeof integer === 'bigint' && RADIXES[verb]) digits = integer.toString(RADIXES[verb]);
  else if (bytes instanceof Uint8Array && RADIXES[verb] === 16)
    digits = Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
  return verb === 'X' ? digits?.toUpperCase() : digits;
}

function formatFixed(value: number, decimals: number, useGrouping: boolean): string {
  chargeCharacters(1000);
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString('en-US', { ...digits, useGrouping, roundingMode: 'halfEven' });
}

/** Inside a list or a map, a value is printed as a literal. */
function formatValue(value: CelValue, isInside: boolean): string | undefined {
  chargeCharacters(10 + (typeof value === 'string' || value instanceof Uint8Array ? value.length : 0));
  const inside = (part: CelValue): string => orFail(formatValue(part, true), 'one that %s can print');
  const literal = (prefix: string, text: string, suffix = ''): string =>
    isInside ? prefix + quote(text) + suffix : text;
  if (typeof value === 'string') return literal('', value);
  if (typeof value === 'number') return isInside ? formatFixed(value, 6, false) : formatDouble(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Uint8Array) return literal('b', new TextDecoder().decode(value));
  if (isCelUint(value)) return String(value.value);
  if (isCelList(value)) return `[${itemsOf(value).map(inside).join(', ')}]`;
  if (isCelMap(value)) {
    const entries = Array.from(value, ([key, part]) => [inside(key), inside(part)] as const);
    return `{${entries
      .sort(([a], [b]) => compareBytewise(a, b))
      .map((entry) => entry.join(':'))
      .join(', ')}}`;
  }
  if (isCelType(value)) return isOpaque(value) ? undefined : value.name;
  const type = typeNameOf(value);
  return literal(`${type}(`, (type === 'duration' ? formatDuration : formatTimestamp)(value), ')');
}
