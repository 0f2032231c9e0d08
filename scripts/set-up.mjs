// Makes a checkout ready to run: installs the dependencies and builds dist/, unless they are current.
// With --no-build it only installs, for the tests, which build when a file needs dist/.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

import { buildIfStale } from './fresh-dist.mjs';
import { root } from './project.mjs';

const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  const args = [process.env.npm_execpath, 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync(process.execPath, args, { cwd: root, stdio: 'inherit' });
}
if (!process.argv.includes('--no-build')) buildIfStale();
