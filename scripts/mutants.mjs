// Compares `check` with a real API server on random objects: npm run mutants
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

import { build } from 'esbuild';

import { root } from './project.mjs';

// The mutator is bundled with src/, so a changed rule needs no new dist/.
const folder = join(root, 'test/check/mutator');
const scratch = mkdtempSync(join(tmpdir(), 'keelson-mutants-'));
try {
  const outfile = join(scratch, 'mutator.cjs');
  await build({ entryPoints: [join(folder, 'main.ts')], bundle: true, platform: 'node', outfile });
  const { main } = await import(pathToFileURL(outfile));
  process.exitCode = await main(join(folder, 'seeds'));
} finally {
  rmSync(scratch, { recursive: true });
}
