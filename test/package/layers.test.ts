import { expect, test } from 'vitest';

import { cycleFaults, folderFaults, layerFaults } from '../../scripts/layers.mjs';

test.each([
  ['core/a.ts', "import { b } from '../yaml/b.js';", 1],
  ['yaml/a.ts', "export { b } from '../patch/b.js';", 1],
  ['kustomize/x/a.ts', "await import('node:fs'); Buffer.of(1);", 2],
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
