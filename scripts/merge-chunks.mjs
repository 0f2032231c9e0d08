// esbuild makes a chunk for each set of entries that share code, which gives the main entry about thirty. Node takes
// longer to find and link those than to run them, so they are merged into two.
import { basename, resolve } from 'node:path';

import { build } from 'esbuild';

const CHUNK_IMPORT = /^import \{([^}]*)\} from "([./]+)(chunk-\w+\.js)";$/gm;
/** Two chunks may export one name. */
const uniqueName = (name, chunk) => `${name}_${chunk.slice('chunk-'.length, -'.js'.length)}`;

/**
 * Gives a build's files as a map of paths to texts. What `main` loads at once is in one file as far as the `portable`
 * entries use it too, since those may import nothing from Node, and otherwise in another.
 */
export async function mergeChunks({ outputFiles, metafile: { outputs } }, { outdir, main, portable }) {
  const reachedFrom = (entries, isFollowed) => {
    const reached = new Set(entries.map((entry) => `${outdir}/${entry}.js`));
    for (const file of reached)
      for (const { path, kind, external } of outputs[file].imports)
        if (!external && isFollowed(kind)) reached.add(path);
    return [...reached].map((path) => basename(path)).filter((name) => name.startsWith('chunk-'));
  };
  const inPortable = new Set(reachedFrom(portable, () => true));
  const homes = new Map(
    reachedFrom([main], (kind) => kind === 'import-statement').map((chunk) => [
      chunk,
      inPortable.has(chunk) ? 'shared-portable.js' : 'shared-node.js',
    ]),
  );

  const files = new Map();
  const chunks = new Map();
  for (const { path, text } of outputFiles) {
    if (homes.has(basename(path))) chunks.set(basename(path), text);
    else files.set(path, redirected(text, homes));
  }
  for (const home of new Set(homes.values())) {
    const members = [...homes.keys()].filter((chunk) => homes.get(chunk) === home);
    const others = new Map([...homes].filter(([, each]) => each !== home));
    const lines = members.map((chunk) => {
      const names = outputs[`${outdir}/${chunk}`].exports.map((name) => `${name} as ${uniqueName(name, chunk)}`);
      return `export { ${names.join(', ')} } from "./${chunk}";`;
    });
    const texts = new Map(members.map((chunk) => [`./${chunk}`, redirected(chunks.get(chunk), others)]));
    files.set(resolve(outdir, home), await bundled(lines.join('\n'), texts));
  }
  return files;
}

function redirected(text, homes) {
  return text.replace(CHUNK_IMPORT, (statement, names, folder, chunk) => {
    if (!homes.has(chunk)) return statement;
    const renamed = names.replace(
      /([\w$]+)(?: as ([\w$]+))?/g,
      (_, name, local = name) => `${uniqueName(name, chunk)} as ${local}`,
    );
    return `import {${renamed}} from "${folder}${homes.get(chunk)}";`;
  });
}

/** Bundles `contents` with the modules in `texts`, and leaves every other import as it is. */
async function bundled(contents, texts) {
  const setup = (plugin) => {
    plugin.onResolve({ filter: /./ }, ({ path }) =>
      texts.has(path) ? { path, namespace: 'chunk' } : { path, external: true },
    );
    plugin.onLoad({ filter: /./ }, ({ path }) => ({ contents: texts.get(path) }));
  };
  const plugins = [{ name: 'chunks', setup }];
  const { outputFiles } = await build({
    stdin: { contents },
    bundle: true,
    format: 'esm',
    platform: 'node',
    plugins,
    write: false,
  });
  return outputFiles[0].text;
}
