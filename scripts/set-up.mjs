// Makes a checkout ready to run: installs the dependencies unless they are current, and builds.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

import { root } from './project.mjs';

const run = (...args) => execFileSync(process.execPath, args, { cwd: root, stdio: 'inherit' });
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run(process.env.npm_execpath, 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}
run('scripts/build.mjs');
