/** The digits past the millisecond of a time that was read, and that time. A private field would bar a plain `Date`. */
const remainders = new WeakMap<Date, { ms: number; digits: string }>();

/** A time that is written with microseconds. One that was read keeps them until it is changed. Any `Date` will do for it. */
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
