import { expect, test } from 'vitest';

import { commandImportFaults } from '../../scripts/command-imports.mjs';
import { cycleFaults, folderFaults, layerFaults } from '../../scripts/layers.mjs';

test.each([
  ['core/a.ts', "import { b } from '../yaml/b.js';", 1],
  ['yaml/a.ts', "export { b } from '../patch/b.js';", 1],
  ['kustomize/x/a.ts', "await import('node:fs'); Buffer.of(1);", 2],
  ['operations/a.ts', "import { b } from '../apply/b.js';", 0],
  ['apply/a.ts', "import { b } from '../operations/b.js';", 1],
  ['elsewhere/a.ts', '', 1],
  ['client/a.ts', "import 'node:fs';\nimport { b } from '../core/b.js';\nimport { c } from './c.js';", 0],
])('the layer check judges %s', (file, source, faults) => {
  expect(layerFaults(file, source)).toHaveLength(faults);
});

const cyclesIn = (sources) => cycleFaults(new Map(Object.entries(sources)));

test.each([
  "import { a } from '../a.js';",
  "import type { A } from '../a.js';",
  "import {\n  type A,\n} from '../a.js';",
  "export type { A } from '../a.js';",
  "export * from '../a.js';",
  "import '../a.js';",
  "await import('../a.js');",
  "type A = import('../a.js').A;",
  "const all = '*/*';\nawait import('../a.js');\n/** A comment. */",
])('a cycle is refused, once, when it is closed by %j', (source) => {
  expect(
    cyclesIn({
      'core/outside.ts': "import './a.js';",
      'core/a.ts': "import './b.js';",
      'core/b.ts': "import './x/c.js';",
      'core/x/c.ts': source,
    }),
  ).toEqual(['import cycle: core/a.ts -> core/b.ts -> core/x/c.ts -> core/a.ts']);
});

test('two ways to one file are no cycle, nor is an import in a comment', () => {
  expect(
    cyclesIn({
      'core/a.ts': "import './b.js';\nimport './c.js';",
      'core/b.ts': "import './c.js';",
      'core/c.ts': "// import { a } from './a.js';\n/**\n * import { b } from './b.js';\n */",
    }),
  ).toEqual([]);
});

test('a folder may have 20 hand-written files at its top, and any number of generated ones', () => {
  const filesIn = (folder, length) => Array.from({ length }, (_, index) => `${folder}/${index}.ts`);
  const allowed = [filesIn('cli', 20), filesIn('cli/flags', 20), filesIn('kinds/a', 30), filesIn('a/generated', 30)];
  expect(folderFaults(allowed.flat())).toEqual([]);
  expect(folderFaults(filesIn('cli/flags', 21))).toEqual(['cli/flags/ has 21 files at its top; the limit is 20']);
});

test.each([
  ["import { open, type Hidden } from '../pods/a.js';", 0],
  ["import type { Hidden } from '../pods/a.js';", 0],
  ["import { any } from '../core/a.js';\nawait import('./b.js');", 0],
  ["import {\n  hidden as open,\n  open as other,\n} from '../pods/a.js';", 1],
  ["import { open } from '../pods/namesake.js';", 1],
  ["export { hidden } from '../pods/a.js';", 1],
  ["import * as all from '../pods/a.js';", 1],
  ["await import('../pods/a.js');", 1],
])('the check of what the command imports judges %j', (source, faults) => {
  const sources = new Map([
    ['entry/pods.ts', "export { open } from '../pods/a.js';"],
    ['cli/a.ts', source],
  ]);
  expect(commandImportFaults(sources, {})).toHaveLength(faults);
});

test('the command may import a listed value, and a value that it does not import may not stay listed', () => {
  const sources = new Map([['cli/a.ts', "import { used } from '../pods/a.js';"]]);
  expect(commandImportFaults(sources, { 'pods/a.ts': ['used', 'unused'] })).toEqual([
    'command-imports.mjs need not list pods/a.ts unused',
  ]);
});
