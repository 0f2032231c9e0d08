// Tells whether dist/ was built from today's sources, by a hash of the build's inputs that the build leaves in dist/.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

import { root } from './project.mjs';

export const INPUTS_HASH_FILE = 'dist/.inputs-hash';

/** A hash of the name and content of every file that the build depends on. */
export function inputsHash(checkout = root) {
  const filesIn = (folder) =>
    readdirSync(join(checkout, folder), { recursive: true })
      .map((file) => join(folder, file))
      .filter((file) => statSync(join(checkout, file)).isFile());
  const inputs = ['package.json', 'package-lock.json', 'tsconfig.json', ...filesIn('scripts'), ...filesIn('src')];
  const hash = createHash('sha256');
  for (const file of inputs.sort()) hash.update(`${file}\0`).update(readFileSync(join(checkout, file)));
  return hash.digest('hex');
}

export function isDistFresh(checkout = root) {
  const file = join(checkout, INPUTS_HASH_FILE);
  return existsSync(file) && readFileSync(file, 'utf8') === inputsHash(checkout);
}

export function buildIfStale() {
  if (!isDistFresh()) execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: root, stdio: 'inherit' });
}
