import { existsSync } from 'node:fs';
import { join } from 'node:path';

import { root } from '../../scripts/project.mjs';
import { findProgram, pathFolders } from '../../src/files/find-program.js';

/** A path in the public test data, which is kept beside the checkout. */
export const shared = (...path) => join(root, '../shared', ...path);

/**
 * Whether a suite must be skipped, for want of `'shared'` or of a program. It says what is missing.
 * In CI a missing program is an error.
 */
export function lacks(...needs) {
  const missing = needs.filter((need) =>
    need === 'shared' ? !existsSync(shared('conformance')) : findProgram(need, pathFolders()) === undefined,
  );
  const programs = missing.filter((need) => need !== 'shared');
  if (process.env.CI && programs.length > 0) throw new Error(`not on PATH: ${programs.join(', ')}`);
  if (missing.length > 0)
    process.stderr.write(`Skipping tests that need ${missing.join(' and ').replace('shared', '../shared')}.\n`);
  return missing.length > 0;
}
