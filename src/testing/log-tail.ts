import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import type { Supervisor } from './supervisor.js';

/** The part of a supervised program's log that says why it ended, which is usually the last lines. */
export function logTail({ folder }: Supervisor, name: string): string {
  const lines = readFileSync(join(folder, `${name}.log`), 'utf8').split('\n');
  // A program that is given a bad flag says so first, and then prints its usage.
  const complaint = lines.find((line) => /^(?:error:|flag provided but not defined)/i.test(line));
  return (
    complaint ??
    lines
      .filter((line) => line.trim() !== '')
      .slice(-3)
      .join(' ')
  ).slice(-600);
}
