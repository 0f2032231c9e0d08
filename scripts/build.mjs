// Builds dist/: the same chunks as ES modules and as CommonJS, one set of types, and the licences of what is bundled.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

import { build, transform } from 'esbuild';

import { binOf, root } from './project.mjs';

process.chdir(root);
rmSync('dist', { recursive: true, force: true });
for (const format of ['esm', 'cjs']) mkdirSync(join('dist', format), { recursive: true });

const entries = readdirSync('src/entry').map((file) => basename(file, '.ts'));
const { outputFiles, metafile } = await build({
  entryPoints: entries.map((entry) => `src/entry/${entry}.ts`),
  outdir: 'dist/esm',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  // Node's form of this module brings every legacy encoding's tables along.
  alias: { '@exodus/bytes/encoding-browser.js': './node_modules/@exodus/bytes/encoding-browser.browser.js' },
  mainFields: ['module', 'main'],
  external: [...Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies)],
  target: 'node20',
  write: false,
  metafile: true,
});

// esbuild splits only ES modules. Converting each chunk keeps one copy of every class across the CommonJS entries too,
// and turns `import()` into `require`, which Jest needs.
for (const { path, text } of outputFiles) {
  const { code } = await transform(text, { format: 'cjs', platform: 'node', supported: { 'dynamic-import': false } });
  writeFileSync(path, text);
  writeFileSync(join('dist/cjs', basename(path)), code);
}
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
chmodSync('dist/cjs/cli.js', 0o755);

// The declarations are CommonJS, which both kinds of importer can read.
execFileSync(process.execPath, [binOf('typescript', 'tsc')], { stdio: 'inherit' });
for (const entry of entries.filter((name) => name !== 'cli')) {
  writeFileSync(`dist/esm/${entry}.d.ts`, `export * from '../cjs/entry/${entry}.js';\n`);
}

const bundled = new Set(
  Object.keys(metafile.inputs).flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
);
const licences = [...bundled].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  return `# ${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.md', licences.join('\n'));
