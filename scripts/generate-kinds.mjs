// Writes src/kinds/ and src/schema/generated/ from a control plane that serves every built-in kind, and
// src/check/versions/generated/ from one of each version that `check` knows: npm run kinds
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';

import { build } from 'esbuild';

import { root } from './project.mjs';

// The generator is bundled from src/ and not taken from dist/, since building dist/ needs the files that it writes.
const scratch = mkdtempSync(join(tmpdir(), 'keelson-kinds-'));
const outfile = join(scratch, 'built-in-kinds.cjs');
const contents = "export * from './built-in-kinds.js'; export * from './api-history.js';";
await build({ stdin: { contents, resolveDir: join(root, 'scripts') }, bundle: true, platform: 'node', outfile });
const { apiHistory, builtInKinds, builtInSchemas, startWithEveryKind } = await import(pathToFileURL(outfile));
const plane = await startWithEveryKind();
const [files, schemaFiles] = await Promise.all([
  builtInKinds(plane.kubeconfig),
  builtInSchemas(plane.kubeconfig),
]).finally(() => plane.stop());
const history = await apiHistory();
rmSync(scratch, { recursive: true });

const folder = join(root, 'src/kinds');
mkdirSync(folder, { recursive: true });
const exportsOf = (text = '') => text.match(/^export \w+ \w+/gm) ?? [];
const lost = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.ts'))
  .flatMap((path) => {
    const fresh = files[path.replaceAll('\\', '/')];
    // A group version that the server has dropped keeps its file.
    if (fresh === undefined) return [];
    const kept = new Set(exportsOf(fresh));
    return exportsOf(readFileSync(join(folder, path), 'utf8'))
      .filter((line) => !kept.has(line))
      .map((line) => `${path}: ${line}`);
  });
if (lost.length > 0) throw new Error(`A name that was released is never removed:\n${lost.join('\n')}`);

function writeAll(destination, texts) {
  for (const [path, text] of Object.entries(texts)) {
    mkdirSync(dirname(join(destination, path)), { recursive: true });
    writeFileSync(join(destination, path), text);
  }
  console.log(`Wrote ${Object.keys(texts).length} files in ${relative(root, destination)}.`);
}

writeAll(folder, files);
// The schemas are not public, so a group that the server has dropped loses its file.
const schemaFolder = join(root, 'src/schema/generated');
rmSync(schemaFolder, { recursive: true, force: true });
writeAll(schemaFolder, schemaFiles);
writeAll(join(root, 'src/check/versions/generated'), { 'history.ts': history });
