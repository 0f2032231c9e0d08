// Holds src/ to the rules in layers.mjs: the order of the layers, no import cycle, and no crowded folder. It also
// holds cli/ to the imports that command-imports.mjs allows.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';

import { commandImportFaults } from './command-imports.mjs';
import { cycleFaults, folderFaults, layerFaults } from './layers.mjs';
import { root } from './project.mjs';

const files = readdirSync(join(root, 'src'), { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll(sep, '/'))
  .sort((a, b) => a.localeCompare(b));
const sources = new Map(files.map((file) => [file, readFileSync(join(root, 'src', file), 'utf8')]));
const faults = [
  ...[...sources].flatMap(([file, source]) => layerFaults(file, source)),
  ...cycleFaults(sources),
  ...folderFaults(files),
  ...commandImportFaults(sources),
];
console.log(faults.length === 0 ? `The ${files.length} files of src/ keep to the layers.` : faults.join('\n'));
process.exitCode = faults.length === 0 ? 0 : 1;
