// Timestamps and durations, read as Go reads them. The library holds each as a protobuf message.
import { create } from '@bufbuild/protobuf';
import { reflect, type ReflectMessage } from '@bufbuild/protobuf/reflect';
import { type Duration, DurationSchema, TimestampSchema } from '@bufbuild/protobuf/wkt';

export type Time = ReflectMessage;

export const SECOND: bigint = 1_000_000_000n;

const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)T([01]?\d|2[0-3])(:[0-5]\d:[0-5]\d)(?:[.,](\d+))?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))$/;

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

/** It passes on the `undefined` of a parser that has refused its text. */
export function durationOf(nanos: bigint | undefined): Time | undefined {
  if (nanos === undefined) return undefined;
  return reflect(DurationSchema, create(DurationSchema, { seconds: nanos / SECOND, nanos: Number(nanos % SECOND) }));
}
