// Builds dist/: the library as ES modules and as CommonJS, the command, the files that those three share, one set of
// types, and the licences of what is bundled.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';

import { bundleCommand, bundleLibrary, chunkGroups } from './bundle.mjs';
import { INPUTS_HASH_FILE, inputsHash } from './fresh-dist.mjs';
import { binOf, root } from './project.mjs';
import { bundleShared } from './shared-modules.mjs';

process.chdir(root);
// The hash is taken first and written last, so dist/ counts as stale after a failure, or an edit during the build.
const builtFrom = inputsHash();
rmSync('dist', { recursive: true, force: true });

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const entries = readdirSync('src/entry')
  .map((file) => basename(file, '.ts'))
  .filter((name) => name !== 'cli');
const kinds = readdirSync('src/kinds').flatMap((group) =>
  readdirSync(join('src/kinds', group)).map((file) => `kinds/${group}/${basename(file, '.ts')}`),
);
const sourceOf = (name) => (kinds.includes(name) ? `src/${name}.ts` : `src/entry/${name}.ts`);
const inputFor = (names) => Object.fromEntries(names.map((name) => [name, sourceOf(name)]));
const dropIns = entries.filter((name) => name.startsWith('client-node'));
const portable = ['yaml', 'patch', 'check', 'codegen', 'kustomize-browser', ...kinds];
const COMMAND_FILES = {
  keelson: 'src/entry/cli.ts',
  build: 'src/cli/launcher/run-build.ts',
  program: 'src/cli/program.ts',
};

// client-node 0.22 is CommonJS, whose exports an ES module gets as the default too.
const hasDefault = (entry) => entry === 'client-node-v0';
const defaultFrom = (path) => `export * as default from '${path}';\n`;

const bundledModules = await Promise.all([
  bundleLibrary(inputFor([...entries.filter((name) => !dropIns.includes(name)), ...kinds]), {
    codeSplitting: chunkGroups(sourceOf('index'), portable.map(sourceOf)),
  }),
  // Each chunk takes time to load, and in one bundle with the others, these entries would cut their chunks into more.
  bundleLibrary(inputFor(dropIns), {
    esmFooter: ({ name, isEntry }) => (isEntry && hasDefault(name) ? defaultFrom(`./${name}.js`) : ''),
  }),
  bundleCommand(COMMAND_FILES),
  bundleShared(),
]);
for (const folder of ['cjs', 'cli']) writeFileSync(`dist/${folder}/package.json`, '{ "type": "commonjs" }\n');
chmodSync('dist/cli/keelson.js', 0o755);

// The declarations are CommonJS, which both kinds of importer can read.
execFileSync(process.execPath, [binOf('typescript', 'tsc'), '--outDir', 'dist/all-types'], { stdio: 'inherit' });
// Only the declarations that an entry point leads to are shipped.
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

const folderOf = (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path.replaceAll(sep, '/'))?.[0];
const bundled = new Set(bundledModules.flat().flatMap((path) => folderOf(path) ?? []));
/** A package with no licence file has its notices at the top of each module. */
function noticesOf(folder) {
  const modules = bundledModules.flat().filter((path) => folderOf(path) === folder);
  const notices = modules.flatMap((path) => /^\/\/ Copyright.*(?:\n\/\/.*)*/.exec(readFileSync(path, 'utf8')) ?? []);
  const byHolder = new Map(
    notices
      .sort()
      .reverse()
      .map((notice) => [notice.split('\n', 1)[0], notice]),
  );
  return [...byHolder.values()].join('\n\n').replace(/^\/\/ ?/gm, '');
}
const licences = [...bundled].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  const text = file === undefined ? noticesOf(folder) : readFileSync(join(folder, file), 'utf8').trim();
  if (text === '') throw new Error(`${name} is bundled, but its licence was not found`);
  return `# ${name} ${version}\n\n${text}\n`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.md', licences.join('\n'));
writeFileSync(INPUTS_HASH_FILE, builtFrom);
