// Writes the type declarations into dist/cjs/. They are CommonJS, which both kinds of importer can read.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { binOf } from './project.mjs';

/** Indents by tabs, as the bundles do, and drops `declare` after `export`, where a declaration file implies it. */
const shortened = (text) =>
  text.replace(/^export declare /gm, 'export ').replace(/^(?: {4})+/gm, (spaces) => '\t'.repeat(spaces.length / 4));

/** Only the declarations that the `modules` lead to are shipped. Those are paths in src/, with no extension. */
export function writeDeclarations(modules) {
  execFileSync(process.execPath, [binOf('typescript', 'tsc'), '--outDir', 'dist/all-types'], { stdio: 'inherit' });
  const reached = new Set(modules.map((name) => join(`${name}.d.ts`)));
  for (const file of reached) {
    const text = readFileSync(join('dist/all-types', file), 'utf8');
    mkdirSync(dirname(join('dist/cjs', file)), { recursive: true });
    writeFileSync(join('dist/cjs', file), shortened(text));
    for (const [, path] of text.matchAll(/(?:from |import\()['"](\.[^'"]*)\.js['"]/g))
      reached.add(join(dirname(file), `${path}.d.ts`));
  }
  rmSync('dist/all-types', { recursive: true });
}
