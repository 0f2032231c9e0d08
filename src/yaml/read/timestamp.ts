const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[+-](\d\d):(\d\d))?)?$/;

/**
 * If go-yaml reads a plain scalar as a time, gives the RFC 3339 text that Go would print for it. go-yaml requires a
 * time zone if a `T` separates the date from the time, and forbids one if a space does.
 */
export function asGoTimestamp(text: string): string | undefined {
  const match = text.charCodeAt(4) === 0x2d ? TIMESTAMP.exec(text) : null;
  if (match === null) return undefined;
  const [, year = '', month = '', day = '', separator, hour = '0', minute = '0', second = '0', fraction = ''] = match;
  const [zone, zoneHours = '0', zoneMinutes = '0'] = match.slice(9) as (string | undefined)[];
  if (separator !== undefined && separator.startsWith(' ') !== (zone === undefined)) return undefined;

  // `Date.UTC` reads the years 0 to 99 as 1900 to 1999, so use a year at the same point of the 400-year cycle.
  const daysInMonth = new Date(Date.UTC(2000 + (Number(year) % 400), Number(month), 0)).getUTCDate();
  const isDate = within(month, 1, 12) && within(day, 1, daysInMonth);
  const isTime = within(hour, 0, 23) && within(minute, 0, 59) && within(second, 0, 59);
  if (!isDate || !isTime || !within(zoneHours, 0, 24) || !within(zoneMinutes, 0, 60)) return undefined;

  const date = [year, month, day].map(twoDigits).join('-');
  const time = [hour, minute, second].map(twoDigits).join(':');
  const nanoseconds = `.${fraction.slice(0, 9)}`.replace(/\.?0*$/, '');
  return `${date}T${time}${nanoseconds}${Number(zoneHours) + Number(zoneMinutes) === 0 ? 'Z' : zone}`;
}

function within(digits: string, least: number, most: number): boolean {
  return Number(digits) >= least && Number(digits) <= most;
}

function twoDigits(digits: string): string {
  return digits.padStart(2, '0');
}
