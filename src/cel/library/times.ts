// The functions on times in which the library differs from the server. Its calendar, for one, follows the local time zone.
import { durationNanos } from '../../core/time.js';
import { charge } from '../context.js';
import { durationOf, nanosOf, parseTimestamp, SECOND, type Time, timestampAt } from '../values/time.js';
import { define, orFail, type Overload } from './overload.js';

const DAY_MS = 86_400_000;

/** Looking up a time zone takes as long as this many operations. */
const ZONE_COST = 200;

/** Each reads a date whose UTC fields are those of the wall clock. */
const CALENDAR: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS,
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

export const TIMES: Overload[] = [
  define('duration(string): duration', (text: string) =>
    orFail(durationOf(durationNanos(text)), 'a duration, such as 90s or 1h30m'),
  ),
  define('timestamp(string): timestamp', (text: string) =>
    inRange(orFail(parseTimestamp(text), 'a time, such as 2025-03-01T10:00:00Z')),
  ),
  define('timestamp(int): timestamp', (seconds: bigint) => inRange(timestampAt(seconds))),
  define('int(duration): int', nanosOf),
  define('string(duration): string', formatDuration),
  define('string(timestamp): string', formatTimestamp),
  define('.getMilliseconds(duration): int', (duration: Time) => nanosOf(duration) / 1_000_000n),
  ...Object.entries(CALENDAR).flatMap(([name, read]) =>
    ['timestamp', 'timestamp, string'].map((parameters) =>
      define(`.${name}(${parameters}): int`, (time: Time, zone?: string) => BigInt(read(wallClock(time, zone)))),
    ),
  ),
];

export function formatDuration(duration: Time): string {
  const seconds = Number(nanosOf(duration) / SECOND) + Number(nanosOf(duration) % SECOND) / 1e9;
  return `${Math.abs(seconds) < 1e-6 ? seconds.toFixed(9).replace(/\.?0+$/, '') : seconds}s`;
}

/** Always in UTC. The server keeps the offset with which a time was written. */
export function formatTimestamp(time: Time): string {
  const fraction = `.${String(nanosInSecond(time)).padStart(9, '0')}`.replace(/\.?0*$/, '');
  return `${wallClock(time).toISOString().slice(0, 19)}${fraction}Z`;
}

function inRange(time: Time): Time {
  const year = wallClock(time).getUTCFullYear();
  return orFail(year >= 1 && year <= 9999 ? time : undefined, 'in the years 1 to 9999');
}

function nanosInSecond(time: Time): bigint {
  return ((nanosOf(time) % SECOND) + SECOND) % SECOND;
}

function wallClock(time: Time, zone: string = ''): Date {
  const ms = Number((nanosOf(time) - (nanosInSecond(time) % 1_000_000n)) / 1_000_000n);
  const offset = zone === '' ? '0:0' : zone.includes(':') ? zone : offsetOfZone(zone, ms);
  const [, sign, hours, minutes, seconds = 0] = orFail(
    /^([+-]?)(\d+):(\d+)(?::(\d+))?$/.exec(offset) ?? undefined,
    'a time zone',
  );
  return new Date(ms + Number(`${sign}${Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)}`) * 1000);
}

/** An offset such as `-05:00`, or nothing for an unknown zone. */
function offsetOfZone(timeZone: string, ms: number): string {
  charge(ZONE_COST);
  try {
    const text = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }).format(ms);
    return text.split('GMT')[1] || '0:0';
  } catch {
    return '';
  }
}
