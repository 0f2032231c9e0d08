// Timestamps and durations, read as Go reads them. The library holds each as a protobuf message.
import { create } from '@bufbuild/protobuf';
import { reflect, type ReflectMessage } from '@bufbuild/protobuf/reflect';
import { type Duration, DurationSchema, TimestampSchema } from '@bufbuild/protobuf/wkt';

export type Time = ReflectMessage;

export const SECOND: bigint = 1_000_000_000n;

const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)T([01]?\d|2[0-3])(:[0-5]\d:[0-5]\d)(?:[.,](\d+))?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))$/;

/** Go's names for each unit, then the further ones of kube-openapi's `strfmt`, and the unit in nanoseconds. */
const UNITS: [go: string[], loose: RegExp, nanos: bigint][] = [
  [['ns'], /^(?:ns$|nano)/, 1n],
  [['us', 'µs', 'μs'], /^(?:[uµ]s$|micro)/, 1000n],
  [['ms'], /^(?:ms$|milli)/, 1_000_000n],
  [['s'], /^(?:s$|sec)/, SECOND],
  [['m'], /^(?:m$|min)/, 60n * SECOND],
  [['h'], /^(?:hr?$|hour)/, 3600n * SECOND],
  [[], /^(?:d$|day)/, 86_400n * SECOND],
  [[], /^(?:wk?$|week)/, 604_800n * SECOND],
];

/** A timestamp counts from 1970. */
export function nanosOf(time: Time): bigint {
  const { seconds, nanos } = time.message as Duration;
  return seconds * SECOND + BigInt(nanos);
}

export function timestampAt(seconds: bigint, nanos: number = 0): Time {
  return reflect(TimestampSchema, create(TimestampSchema, { seconds, nanos }));
}

export function parseTimestamp(text: string): Time | undefined {
  const [, day, hour = '', rest, fraction = '', sign = '+', hours = 0, minutes = 0] = RFC_3339.exec(text) ?? [];
  const local = new Date(`${day}T${hour.padStart(2, '0')}${rest}Z`);
  if (day === undefined || !local.toJSON()?.startsWith(day)) return undefined;
  const offset = Number(`${sign}${Number(hours) * 3600 + Number(minutes) * 60}`);
  return timestampAt(BigInt(local.getTime() / 1000 - offset), Number(fraction.slice(0, 9).padEnd(9, '0')));
}

/** `time.ParseDuration`. */
export function parseDuration(text: string): Time | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  let [nanos, length] = [0n, 0];
  for (const [part, whole, fraction = '', name] of unsigned.matchAll(/(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.]+)/gy)) {
    const unit = UNITS.find(([names]) => names.includes(name!))?.[2];
    if (unit === undefined || Number(whole) > 2 ** 63) return undefined;
    const decimals = fraction.slice(0, 18);
    nanos += (BigInt(whole! + decimals) * unit) / 10n ** BigInt(decimals.length);
    length += part.length;
  }
  const isWhole = unsigned === '0' || (length > 0 && length === unsigned.length);
  return isWhole ? durationOf(text.startsWith('-') ? -nanos : nanos) : undefined;
}

/** A field of the format `duration`. Text that Go refuses is searched for whole numbers with units, as in `3 days`. */
export function parseDurationField(text: string): Time | undefined {
  const strict = parseDuration(text);
  if (strict !== undefined) return strict;
  let nanos: bigint | undefined;
  for (const [, count, name] of text.matchAll(/(?<!\d)(\d+)[ \t\n\f\r]*([A-Za-zµ]+)/g)) {
    if (Number(count) > 2 ** 63) return undefined;
    const unit = UNITS.find(([, names]) => names.test(name!.toLowerCase()))?.[2];
    if (unit !== undefined) nanos = (nanos ?? 0n) + BigInt(count!) * unit;
  }
  return nanos === undefined ? undefined : durationOf(BigInt.asIntN(64, nanos));
}

export function durationOf(nanos: bigint): Time | undefined {
  if (BigInt.asIntN(64, nanos) !== nanos) return undefined;
  return reflect(DurationSchema, create(DurationSchema, { seconds: nanos / SECOND, nanos: Number(nanos % SECOND) }));
}
