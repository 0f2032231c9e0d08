// Builds dist/: the same chunks as ES modules and as CommonJS, one set of types, and the licences of what is bundled.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';

import { build, transform } from 'esbuild';

import { INPUTS_HASH_FILE, inputsHash } from './fresh-dist.mjs';
import { mergeChunks } from './merge-chunks.mjs';
import { binOf, root } from './project.mjs';

process.chdir(root);
// The hash is taken first and written last, so dist/ counts as stale after a failure, or an edit during the build.
const builtFrom = inputsHash();
rmSync('dist', { recursive: true, force: true });

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

// Names are kept, so that a stack trace can be read.
const compact = { minifyWhitespace: true, minifySyntax: true, lineLimit: 160 };
const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies),
  alias: {
    // This module's other exports load every legacy encoding's tables and Node's web streams, which takes 15 ms.
    '@exodus/bytes/encoding-browser.js': './node_modules/@exodus/bytes/fallback/encoding.api.js',
    // Its build for Node is CommonJS, whose `require` an ES module lacks.
    yaml: './node_modules/yaml/browser/index.js',
  },
  metafile: true,
};

const entries = readdirSync('src/entry')
  .map((file) => basename(file, '.ts'))
  .filter((name) => name !== 'cli');
const kinds = readdirSync('src/kinds').flatMap((group) =>
  readdirSync(join('src/kinds', group)).map((file) => `kinds/${group}/${basename(file, '.ts')}`),
);
const entryPoints = [
  ...entries.map((entry) => ({ in: `src/entry/${entry}.ts`, out: entry })),
  ...kinds.map((kind) => ({ in: `src/${kind}.ts`, out: kind })),
];
// Each chunk takes time to load, and the client-node entries would cut those of the others into more.
const libraries = await Promise.all(
  [false, true].map((isDropIn) =>
    build({
      ...common,
      entryPoints: entryPoints.filter(({ out }) => out.startsWith('client-node') === isDropIn),
      outdir: 'dist/esm',
      splitting: true,
      format: 'esm',
      write: false,
    }),
  ),
);

const [native, dropIn] = libraries;
const portable = ['yaml', 'patch', 'codegen', 'kustomize-browser', ...kinds];
const modules = [
  ...(await mergeChunks(native, { outdir: 'dist/esm', main: 'index', portable })),
  ...dropIn.outputFiles.map(({ path, text }) => [path, text]),
];

// client-node 0.22 is CommonJS, whose exports an ES module gets as the default too.
const hasDefault = (entry) => entry === 'client-node-v0';
const defaultFrom = (path) => `export * as default from '${path}';\n`;

// esbuild splits only ES modules. Converting each chunk keeps one copy of every class across the CommonJS entries too,
// and turns `import()` into `require`, which Jest needs.
for (const [path, chunk] of modules) {
  // These imports are only for side effects, which no chunk has. A user's bundler would warn of each.
  const text = chunk.replace(/^import "[./]+chunk-\w+\.js";\n/gm, '');
  const asCommonJs = { format: 'cjs', platform: 'node', supported: { 'dynamic-import': false } };
  const extra = hasDefault(basename(path, '.js')) ? defaultFrom(`./${basename(path)}`) : '';
  write(path, (await transform(text + extra, compact)).code);
  write(join('dist/cjs', relative('dist/esm', path)), (await transform(text, { ...compact, ...asCommonJs })).code);
}

// The command starts for every run, so it is built to load fast: CommonJS, compact, and one file for each way in.
const command = await build({
  ...common,
  entryPoints: { keelson: 'src/entry/cli.ts', build: 'src/cli/build.ts', program: 'src/cli/program.ts' },
  outdir: 'dist/cli',
  format: 'cjs',
  supported: { 'dynamic-import': false },
  ...compact,
  write: false,
});
for (const { path, text } of command.outputFiles) {
  // The hash tells cached bytecode which source it belongs to.
  const hash = createHash('sha256').update(text).digest('hex');
  write(path, text.startsWith('#!') ? text : `// ${hash}\n${text}`);
}
for (const folder of ['cjs', 'cli']) writeFileSync(`dist/${folder}/package.json`, '{ "type": "commonjs" }\n');
chmodSync('dist/cli/keelson.js', 0o755);

// The declarations are CommonJS, which both kinds of importer can read.
execFileSync(process.execPath, [binOf('typescript', 'tsc'), '--outDir', 'dist/all-types'], { stdio: 'inherit' });
// Only those that an entry point leads to are shipped.
const reached = new Set([...entries.map((entry) => `entry/${entry}`), ...kinds].map((name) => join(`${name}.d.ts`)));
for (const file of reached) {
  const text = readFileSync(join('dist/all-types', file), 'utf8');
  write(join('dist/cjs', file), text);
  for (const [, path] of text.matchAll(/(?:from |import\()['"](\.[^'"]*)\.js['"]/g))
    reached.add(join(dirname(file), `${path}.d.ts`));
}
rmSync('dist/all-types', { recursive: true });
for (const entry of entries) {
  const types = `../cjs/entry/${entry}.js`;
  writeFileSync(`dist/esm/${entry}.d.ts`, `export * from '${types}';\n${hasDefault(entry) ? defaultFrom(types) : ''}`);
}
for (const kind of kinds) writeFileSync(`dist/esm/${kind}.d.ts`, `export * from '../../../cjs/${kind}.js';\n`);

const bundled = new Set(
  [...libraries, command]
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
);
const licences = [...bundled].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  return `# ${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}\n`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.md', licences.join('\n'));
writeFileSync(INPUTS_HASH_FILE, builtFrom);
