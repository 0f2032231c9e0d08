// The rules for the layout of src/. Every path here is relative to src/, with forward slashes.
import { posix } from 'node:path';

/** The folders of src/. Each may import only from the rows above its own. */
const ROWS = [
  ['core'],
  ['schema'],
  ['yaml', 'patch', 'kinds', 'status', 'cel'],
  ['kustomize', 'codegen', 'check'],
  ['transport', 'files', 'crd'],
  ['config', 'manifests'],
  ['client'],
  ['watch'],
  ['apply', 'pods', 'endpoints'],
  ['operations', 'webhooks'],
  ['controller', 'testing'],
  ['operator', 'client-node'],
  ['cli'],
  ['entry'],
];
/** The folders in this many rows from the top do no I/O and use nothing from Node, so that they run in a browser. */
const PORTABLE_ROWS = 4;
/** A folder of hand-written source that has more files than this at its top needs subfolders. */
const MAX_FILES_IN_FOLDER = 20;

const IMPORT = /(?:\bfrom |^import |\bimport\()'([^']+)'/gm;
const NODE_GLOBAL = /\b(?:process\.|Buffer\b|require\()/;

const rowOf = (file) => ROWS.findIndex((row) => row.includes(file.split('/')[0]));
const isGenerated = (file) => file.startsWith('kinds/') || file.includes('/generated/');
export const withoutComments = (source) => source.replace(/^\s*(?:\/\*.*?\*\/|\/\/[^\n]*)/gms, '');

/** What a file imports or exports from, whether statically, lazily or only for types. */
const specifiersIn = (source) => [...withoutComments(source).matchAll(IMPORT)].map(([, specifier]) => specifier);

/** The source files that `file` imports. */
function importedFiles(file, source) {
  return specifiersIn(source)
    .filter((specifier) => specifier.startsWith('.'))
    .map((specifier) => posix.join(posix.dirname(file), specifier).replace(/\.js$/, '.ts'));
}

/** The ways in which one file breaks the order of the layers, or uses Node where it must be portable. */
export function layerFaults(file, source) {
  const row = rowOf(file);
  if (row < 0) return [`${file} is in no layer`];
  const faults = importedFiles(file, source)
    .filter((target) => target.split('/')[0] !== file.split('/')[0] && rowOf(target) >= row)
    .map((target) => `${file} imports ${target}, which is not above it`);
  if (row >= PORTABLE_ROWS) return faults;
  if (NODE_GLOBAL.test(withoutComments(source))) faults.push(`${file} uses a global of Node`);
  const builtIns = specifiersIn(source).filter((specifier) => specifier.startsWith('node:'));
  return [...faults, ...builtIns.map((specifier) => `${file} imports ${specifier}`)];
}

/** The shortest import cycle through each file that is in one. `sources` maps each file to its text. */
export function cycleFaults(sources) {
  const imports = new Map([...sources].map(([file, source]) => [file, importedFiles(file, source)]));
  const cycles = new Map();
  for (const file of imports.keys()) {
    const cycle = shortestCycle(file, imports);
    const members = cycle?.toSorted().join();
    if (cycle && !cycles.has(members)) cycles.set(members, `import cycle: ${[...cycle, file].join(' -> ')}`);
  }
  return [...cycles.values()];
}

/** A breadth-first search for a chain of imports that leads from `start` back to it. */
function shortestCycle(start, imports) {
  const chains = new Map([[start, [start]]]);
  for (const [file, chain] of chains) {
    for (const target of imports.get(file) ?? []) {
      if (target === start) return chain;
      if (!chains.has(target)) chains.set(target, [...chain, target]);
    }
  }
  return undefined;
}

/** The folders that have too many hand-written files at their top. */
export function folderFaults(files) {
  const counts = new Map();
  for (const folder of files.filter((file) => !isGenerated(file)).map((file) => posix.dirname(file)))
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  return [...counts]
    .filter(([, count]) => count > MAX_FILES_IN_FOLDER)
    .map(([folder, count]) => `${folder}/ has ${count} files at its top; the limit is ${MAX_FILES_IN_FOLDER}`);
}
