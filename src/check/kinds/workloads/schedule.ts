// A CronJob's schedule, in the standard syntax of the Go library robfig/cron.
import { durationNanos } from '../../../core/time.js';

interface Unit {
  name: string;
  least: number;
  most: number;
  /** The words for the values from `least` on. */
  words?: readonly string[];
}

const UNITS: readonly Unit[] = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of the week', least: 0, most: 6, words: 'sun mon tue wed thu fri sat'.split(' ') },
];

const MACROS = ['@yearly', '@annually', '@monthly', '@weekly', '@daily', '@midnight', '@hourly'];
const EVERY = '@every ';

/** What is wrong with a schedule, as the end of a sentence about it, or `undefined` if it is valid. */
export function scheduleProblem(schedule: string): string | undefined {
  if (schedule.startsWith(EVERY))
    return durationNanos(schedule.slice(EVERY.length)) === undefined
      ? 'does not end in a duration, such as 1h30m'
      : undefined;
  if (schedule.startsWith('@'))
    return MACROS.includes(schedule) ? undefined : `is not one of ${MACROS.join(', ')}, or @every and a duration`;
  const fields = schedule.split(/[\s\u0085]+/).filter((field) => field !== '');
  if (fields.length !== UNITS.length)
    return `has ${fields.length} fields, and needs 5: ${UNITS.map(({ name }) => name).join(', ')}`;
  const wrong = UNITS.find((unit, index) =>
    fields[index]!.split(',').some((item) => item !== '' && !isItem(item, unit)),
  );
  return (
    wrong &&
    `has a wrong ${wrong.name}: that takes * or numbers from ${wrong.least} to ${wrong.most}, as in 1,2-4 or */2`
  );
}

/** Whether the text is a value, a range or `*`, perhaps with a step. */
function isItem(item: string, { least, most, words = [] }: Unit): boolean {
  const [range = '', step = '1', ...moreSteps] = item.split('/');
  if (moreSteps.length > 0 || !(wholeNumber(step) > 0)) return false;
  // The library ignores whatever follows `*-`.
  if (/^[*?](?:-|$)/.test(range)) return true;
  const ends = range
    .split('-')
    .map((end) => (words.includes(end.toLowerCase()) ? least + words.indexOf(end.toLowerCase()) : wholeNumber(end)));
  const [first, last] = [ends[0]!, ends.at(-1)!];
  return ends.length <= 2 && least <= first && first <= last && last <= most;
}

function wholeNumber(text: string): number {
  return /^\+?\d+$/.test(text) && Number(text) < 2 ** 63 ? Number(text) : Number.NaN;
}
