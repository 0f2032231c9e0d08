// The alias package, which a package manager installs under the name `@kubernetes/client-node`. It has no code of its
// own: it exports a drop-in entry of the keelson that the project has installed.
import { gzipSync } from 'node:zlib';

import { packTar } from 'modern-tar';

import { API_NAMES } from '../current/generated/api-names.js';

export const ALIAS_NAME = 'keelson-client-node';

/** The package for a version of client-node, as a gzipped tar archive. The same version gives the same files. */
export async function packAlias(version: string): Promise<Uint8Array> {
  const entries = Object.entries(aliasFiles(version)).map(([name, body]) => ({
    header: { name: `package/${name}`, size: Buffer.byteLength(body), mtime: new Date(0) },
    body,
  }));
  return gzipSync(await packTar(entries));
}

function aliasFiles(version: string): Record<string, string> {
  const isV0 = version.startsWith('0.');
  const entry = isV0 ? 'keelson/client-node/v0' : 'keelson/client-node';
  const all = `export * from '${entry}';\n`;
  const esm = isV0 ? `${all}export { default } from '${entry}';\n` : all;
  const index = { js: `module.exports = require('${entry}');\n`, mjs: esm, 'd.ts': all, 'd.mts': esm };
  const modules: Record<string, ModuleFiles> = { index };
  if (!isV0) {
    const types = `${all}export type { ObservableMiddleware as Middleware } from '${entry}';\n`;
    modules['dist/gen/middleware'] = { ...index, 'd.ts': types, 'd.mts': types };
    const names = API_NAMES.map((name) => `  ${name} as Object${name},\n`).join('');
    const renamed = `${all}export {\n${names}} from '${entry}';\n`;
    const assigned = API_NAMES.map((name) => `exports.Object${name} = entry.${name};\n`).join('');
    const js = `const entry = require('${entry}');\n${assigned}`;
    modules['dist/gen/types/ObjectParamAPI'] = { js, mjs: renamed, 'd.ts': renamed, 'd.mts': renamed };
  }
  const files = Object.entries(modules).flatMap(([path, texts]) =>
    Object.entries(texts).map(([extension, text]) => [`${path}.${extension}`, text] as const),
  );
  const manifest = manifestOf(version, entry, Object.keys(modules).slice(1));
  return { 'package.json': `${JSON.stringify(manifest, null, 2)}\n`, ...Object.fromEntries(files) };
}

/** The text of a module's files, by their extensions. */
type ModuleFiles = Record<'js' | 'mjs' | 'd.ts' | 'd.mts', string>;

/** `ownPaths` have files of their own, since they name some exports differently. Every other `dist/` path gives the entry. */
function manifestOf(version: string, entry: string, ownPaths: string[]): object {
  const targets = [
    ...ownPaths.flatMap((path) => [path, `${path}.js`].map((specifier) => [specifier, path] as const)),
    ['dist', 'index'],
    ['dist/*', 'index'],
  ];
  return {
    name: ALIAS_NAME,
    version,
    description: `Stands in for @kubernetes/client-node, and exports ${entry}.`,
    private: true,
    license: 'Apache-2.0',
    main: './index.js',
    types: './index.d.ts',
    // TypeScript reads this in place of `exports` where `moduleResolution` is `node10`.
    typesVersions: { '*': Object.fromEntries(targets.map(([specifier, path]) => [specifier, [`./${path}.d.ts`]])) },
    exports: {
      '.': conditionsFor('index'),
      ...Object.fromEntries(targets.map(([specifier, path]) => [`./${specifier}`, conditionsFor(path)])),
      './package.json': './package.json',
    },
    // A peer is the project's own copy. It is optional so that no package manager looks for it in a registry.
    peerDependencies: { keelson: '*' },
    peerDependenciesMeta: { keelson: { optional: true } },
  };
}

/** A bundler takes `module` for a `require` too, so that a bundle has keelson in one format. */
function conditionsFor(path: string): object {
  const esm = { types: `./${path}.d.mts`, default: `./${path}.mjs` };
  return { module: esm, import: esm, default: { types: `./${path}.d.ts`, default: `./${path}.js` } };
}
