import { posix } from 'node:path';

/** The folders of src/. Each may import only from the rows above its own. */
const ROWS = [
  ['core'],
  ['schema'],
  ['yaml', 'patch', 'kinds', 'status'],
  ['kustomize', 'codegen'],
  ['transport', 'files'],
  ['config', 'manifests'],
  ['client'],
  ['watch'],
  ['apply', 'operations', 'pods'],
  ['controller', 'testing'],
  ['client-node', 'cli'],
  ['entry'],
];
/** These do no I/O and use nothing from Node, so that they run in a browser. */
const PORTABLE_ROWS = 4;

const IMPORT = /(?:\bfrom |^import |\bimport\()'([^']+)'/gm;
const NODE_GLOBAL = /\b(?:process\.|Buffer\b|require\()/;

const rowOf = (file) => ROWS.findIndex((row) => row.includes(file.split('/')[0]));

/** What is wrong with one file's imports. `file` is its path within src/. */
export function layerFaults(file, source) {
  const row = rowOf(file);
  if (row < 0) return [`${file} is in no layer`];
  const code = source.replace(/\/\*.*?\*\/|^\s*\/\/[^\n]*/gms, '');
  const faults = row < PORTABLE_ROWS && NODE_GLOBAL.test(code) ? [`${file} uses a global of Node`] : [];
  for (const [, specifier] of code.matchAll(IMPORT)) {
    if (specifier.startsWith('node:') && row < PORTABLE_ROWS) faults.push(`${file} imports ${specifier}`);
    if (!specifier.startsWith('.')) continue;
    const target = posix.join(posix.dirname(file), specifier);
    if (target.split('/')[0] !== file.split('/')[0] && rowOf(target) >= row)
      faults.push(`${file} imports ${target}, which is not above it`);
  }
  return faults;
}
