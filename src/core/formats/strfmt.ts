// The formats of kube-openapi's `strfmt` that both a CRD's schema and its CEL rules can name.
import { durationNanos } from '../time.js';

/** The words for a unit that the format `duration` takes, with the unit as Go writes it. */
const DURATION_UNITS: [words: RegExp, unit: string][] = [
  [/^(?:ns$|nano)/, '1ns'],
  [/^(?:[uµ]s$|micro)/, '1us'],
  [/^(?:ms$|milli)/, '1ms'],
  [/^(?:s$|sec)/, '1s'],
  [/^(?:m$|min)/, '1m'],
  [/^(?:hr?$|hour)/, '1h'],
  [/^(?:d$|day)/, '24h'],
  [/^(?:wk?$|week)/, '168h'],
];

export function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text);
}

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

/** Any character may stand before the decimals, and whatever follows a second "T" is ignored. */
export function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t', 2);
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[^\n]\d+)?(?:z|[+-]\d\d:\d\d)$/u.test(time);
}

/** The dashes may be left out. With no `version`, any will do. */
export function isUuid(text: string, version: string = ''): boolean {
  const [, own, variant] =
    /^[\da-f]{8}-?[\da-f]{4}-?([\da-f])[\da-f]{3}-?([\da-f])[\da-f]{3}-?[\da-f]{12}$/i.exec(text) ?? [];
  return own !== undefined && (version === '' || (own === version && (version === '3' || /[89ab]/i.test(variant!))));
}

/** The format `duration`, in nanoseconds. Text that Go refuses is searched for whole numbers with units, as in `about 3 days`. */
export function lenientDurationNanos(text: string): bigint | undefined {
  let nanos = durationNanos(text);
  if (nanos !== undefined) return nanos;
  for (const [, count, word] of text.matchAll(/(?<!\d)(\d+)[ \t\n\f\r]*([A-Za-zµ]+)/g)) {
    if (Number(count) > 2 ** 63) return undefined;
    const unit = DURATION_UNITS.find(([words]) => words.test(word!.toLowerCase()))?.[1];
    if (unit !== undefined) nanos = (nanos ?? 0n) + BigInt(count!) * durationNanos(unit)!;
  }
  return nanos && BigInt.asIntN(64, nanos);
}
