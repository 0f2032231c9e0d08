// The conversions in which the library follows JavaScript, and the server follows Go's `strconv`.
import { celType, celUint, type CelValue, objectType } from '@bufbuild/cel';

import { giveUp } from '../context.js';
import { isOpaque } from '../values/values.js';
import { declare, define, OPAQUE_TYPES, orFail, type Overload, since } from './overload.js';

export const CONVERSIONS: Overload[] = [
  define('int(string): int', (text: string) => parseInteger(text, /^[+-]?0*\d{1,19}$/, BigInt.asIntN.bind(BigInt))),
  define('uint(string): uint', (text: string) =>
    celUint(parseInteger(text, /^0*\d{1,20}$/, BigInt.asUintN.bind(BigInt))),
  ),
  define('double(string): double', (text: string) => orFail(parseDouble(text), 'a number')),
  define('bool(string): bool', (text: string) => {
    const isKnown = /^(?:[01tTfF]|true|True|TRUE|false|False|FALSE)$/.test(text);
    return orFail(isKnown ? /^[1tT]/.test(text) : undefined, 'true or false');
  }),
  define('string(double): string', formatDouble),

  declare('type(dyn): type', (value: CelValue) =>
    isOpaque(value) ? objectType(OPAQUE_TYPES.get(value.name)!) : celType(value),
  ),
  ...['google.protobuf.Duration', 'google.protobuf.Timestamp'].map(typeConstant),
  ...since(31, ['optional_type', 'net.IP', 'net.CIDR'].map(typeConstant)),
];

function typeConstant(name: string): Overload {
  return declare(`@type ${name}(): type`, () => objectType(name));
}

/** Go's `%g`, which takes an exponent from 1e+06 on. */
export function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  const [digits, exponent] = value.toExponential().split('e') as [string, string];
  if (Number(exponent) >= -4 && Number(exponent) < 6) return Object.is(value, -0) ? '-0' : String(value);
  return `${digits}e${exponent[0]}${exponent.slice(1).padStart(2, '0')}`;
}

function parseInteger(text: string, syntax: RegExp, wrap: (bits: number, value: bigint) => bigint): bigint {
  const value = syntax.test(text) ? BigInt(text) : undefined;
  return orFail(value !== undefined && wrap(64, value) === value ? value : undefined, 'a 64-bit integer');
}

function parseDouble(text: string): number | undefined {
  if (/^[+-]?inf(?:inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return Number.NaN;
  if (/^[+-]?0x[\da-f._]+p/i.test(text)) giveUp('it reads a hexadecimal fraction');
  const value = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
  return Number.isFinite(value) ? value : undefined;
}
