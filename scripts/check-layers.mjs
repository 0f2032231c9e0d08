import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';

import { layerFaults } from './layers.mjs';
import { root } from './project.mjs';

const files = readdirSync(join(root, 'src'), { recursive: true }).filter((file) => file.endsWith('.ts'));
const faults = files.flatMap((file) =>
  layerFaults(file.replaceAll(sep, '/'), readFileSync(join(root, 'src', file), 'utf8')),
);
console.log(faults.length === 0 ? `The imports of ${files.length} files keep to the layers.` : faults.join('\n'));
process.exitCode = faults.length === 0 ? 0 : 1;
