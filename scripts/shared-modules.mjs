// Writes dist/shared/: one copy of each large library or table, which the ES modules, the CommonJS and the command all load.
// Only code that keeps no state of keelson's and has none of its classes belongs here.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { dirname, join, posix, resolve } from 'node:path';

import { transform } from 'esbuild';
import { rolldown } from 'rolldown';
import { esmExternalRequirePlugin } from 'rolldown/plugins';

import { alias, mainFields, STRICT, writeScript } from './bundle-settings.mjs';
import { root } from './project.mjs';

/**
 * The modules in each shared file, as src/ imports them. The files are CommonJS, which both formats can load. One that
 * `needsNode` is written as an ES module too, because a user's ES module bundle cannot `require` Node's modules.
 */
const SHARED = {
  cel: { modules: ['@bufbuild/cel', '@bufbuild/protobuf', '@bufbuild/protobuf/reflect', '@bufbuild/protobuf/wkt'] },
  // The CEL library has its own copy of RE2, with the same API. keelson replaces the one function that calls it.
  re2js: { modules: ['re2js'], replaces: '@bufbuild/re2' },
  schemas: { modules: [resolve(root, 'src/schema/generated/index.js')] },
  socks: { modules: ['socks'], needsNode: true },
  ws: { modules: ['ws'], needsNode: true },
  yaml: { modules: ['yaml'] },
};

const moduleOf = (specifier, importer) =>
  specifier.startsWith('.') ? resolve(dirname(importer), specifier) : specifier;

/** The name of the shared file that serves an import, if one does. */
export function sharedFileOf(specifier, importer = root) {
  const module = moduleOf(specifier, importer);
  return Object.keys(SHARED).find((name) => SHARED[name].modules.includes(module) || SHARED[name].replaces === module);
}

/** The specifier by which a file in `folder`, such as `dist/esm/chunks`, imports a shared file. */
export function sharedPath(name, folder, format) {
  const forImport = SHARED[name].needsNode ? 'mjs' : 'exports.cjs';
  const path = posix.relative(folder, `dist/shared/${name}.${format === 'es' ? forImport : 'cjs'}`);
  return path.startsWith('.') ? path : `./${path}`;
}

const IMPORT =
  /^(?:import|export) (type )?([^;']*) from '([^']+)'|(?:const (\{[^}]*\}) = await )?import\('([^']+)'\)/gm;

const valuesIn = (list) => [...list.matchAll(/(type )?([\w$]+)[^,]*/g)].flatMap(([, type, name]) => (type ? [] : name));
const allExportsOf = async (module) => Object.keys(await import(module)).filter((name) => name !== 'default');

/** For each shared module, the values that src/ takes from it: all of them, if an import does not name any. */
async function findImportedNames() {
  const names = new Map(Object.values(SHARED).flatMap(({ modules }) => modules.map((module) => [module, new Set()])));
  const files = readdirSync(join(root, 'src'), { recursive: true }).filter((file) => file.endsWith('.ts'));
  for (const file of files.map((each) => join(root, 'src', each))) {
    for (const [, typeOnly, clause, specifier, lazyClause, lazySpecifier] of readFileSync(file, 'utf8').matchAll(
      IMPORT,
    )) {
      const module = moduleOf(specifier ?? lazySpecifier, file);
      if (typeOnly || !names.has(module)) continue;
      const list = /^\{(.*)\}$/s.exec(clause ?? lazyClause ?? '')?.[1];
      const taken = list === undefined ? await allExportsOf(module) : valuesIn(list);
      for (const name of taken) names.get(module).add(name);
    }
  }
  return names;
}

const importedNames = await findImportedNames();
const exportsOf = (name, from) =>
  SHARED[name].modules
    .map((module) => `export { ${[...importedNames.get(module)].join(', ')} } from ${JSON.stringify(from ?? module)};`)
    .join('\n');

/** A Rolldown plugin that leaves the shared modules out of a bundle, except those of the shared file `own`. */
export function useSharedFiles(own) {
  return {
    name: 'use-shared-files',
    resolveId(specifier, importer, { kind }) {
      if (specifier.startsWith('shared:')) return { id: specifier, external: true, moduleSideEffects: false };
      const name = sharedFileOf(specifier, importer);
      if (name === undefined || name === own) return null;
      // Bundlers disagree on what `import()` of CommonJS gives, so it goes through a chunk that exports each name.
      if (kind === 'dynamic-import') return `\0lazy/${name}`;
      return { id: `shared:${name}`, external: true, moduleSideEffects: false };
    },
    load(id) {
      const [, name] = /^\0lazy\/(.*)/.exec(id) ?? [];
      return name === undefined ? null : exportsOf(name, `shared:${name}`);
    },
    renderChunk: (code, { fileName }, { dir, format }) =>
      code.replace(/"shared:(\w+)"/g, (_, name) => `"${sharedPath(name, posix.join(dir, fileName, '..'), format)}"`),
  };
}

/** Writes the shared files, and returns the paths of the modules in them. */
export async function bundleShared() {
  mkdirSync(resolve(root, 'dist/shared'), { recursive: true });
  return (await Promise.all(Object.keys(SHARED).map(bundleSharedFile))).flat();
}

async function bundleSharedFile(name) {
  const entry = resolve(root, `${name}.shared.js`);
  const build = await rolldown({
    ...STRICT,
    input: entry,
    cwd: root,
    platform: 'node',
    resolve: { mainFields, alias },
    treeshake: { moduleSideEffects: [{ test: /node_modules[\\/]ws[\\/]/, sideEffects: false }] },
    // `ws` would otherwise try to require two optional native addons, which a user's bundler would then look for.
    transform: { define: { 'process.env.WS_NO_BUFFER_UTIL': 'true', 'process.env.WS_NO_UTF_8_VALIDATE': 'true' } },
    plugins: [
      {
        name: 'shared-entry',
        resolveId: (id) => (id === entry ? id : null),
        load: (id) => (id === entry ? exportsOf(name) : null),
      },
      // Bundled CommonJS, such as `socks`, requires Node's modules. This makes those imports, which an ES module can run.
      esmExternalRequirePlugin({ external: builtinModules }),
      useSharedFiles(name),
    ],
  });
  const fileFor = (format) => resolve(root, 'dist/shared', sharedPath(name, 'dist/shared', format));
  let chunk;
  for (const format of SHARED[name].needsNode ? ['cjs', 'es'] : ['cjs']) {
    const options = { dir: 'dist/shared', format, exports: 'named', strict: true, polyfillRequire: false };
    [chunk] = (await build.generate({ ...options, generatedCode: { symbols: false } })).output;
    const { code } = await transform(chunk.code, {
      format: format === 'es' ? 'esm' : 'cjs',
      target: 'node20',
      minify: true,
      legalComments: 'none',
      // Node prints the whole line of an uncaught error.
      lineLimit: 500,
    });
    writeScript(fileFor(format), code);
  }
  await build.close();
  if (!SHARED[name].needsNode) writeFileSync(fileFor('es'), exportList(name, chunk.exports));
  return chunk.moduleIds;
}

/** Node scans the whole of an imported CommonJS file for its exports, so ES modules import this short file in its place. */
function exportList(name, exports) {
  return `const shared = require('./${name}.cjs');\n${exports.map((each) => `exports.${each} = shared.${each};\n`).join('')}`;
}
