import { sharedWeakMap } from '../across-formats.js';

/**
 * The microsecond digits of each time that was read, and the time that they belong to. They are not in a private field,
 * since a plain `Date` would then not be assignable to `V1MicroTime`.
 */
const remainders = sharedWeakMap<Date, { ms: number; digits: string }>('remainders');

/**
 * A time that is written with microseconds. A time read from the server keeps its microseconds until it is changed. A
 * plain `Date` is accepted in its place.
 */
export class V1MicroTime extends Date {
  override toISOString(): string {
    const remainder = remainders.get(this);
    return `${super.toISOString().slice(0, -1)}${remainder?.ms === this.getTime() ? remainder.digits : '000'}Z`;
  }
}

export function readMicroTime(text: string): V1MicroTime {
  const time = new V1MicroTime(text);
  const digits = /\.\d{3}(\d{1,3})/.exec(text)?.[1];
  if (digits !== undefined) remainders.set(time, { ms: time.getTime(), digits: digits.padEnd(3, '0') });
  return time;
}
