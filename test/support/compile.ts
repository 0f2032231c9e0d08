import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { binOf, root } from '../../scripts/project.mjs';
import { folderWith } from './files.js';
import { node } from './run.js';

const compilerOptions = {
  strict: true,
  exactOptionalPropertyTypes: true,
  noUnusedLocals: true,
  verbatimModuleSyntax: true,
  module: 'nodenext',
  target: 'es2022',
  types: [],
};

/** A strict project with these files, in which the built package and Zod are installed. */
export function projectWith(files, options = { noEmit: true }) {
  const folder = folderWith({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ compilerOptions: { ...compilerOptions, ...options } }),
    ...files,
  });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(root, join(folder, 'node_modules/keelson'), 'junction');
  symlinkSync(join(root, 'node_modules/zod'), join(folder, 'node_modules/zod'), 'junction');
  return folder;
}

/** What the compiler has to say about a project. */
export async function complaintsAbout(folder) {
  const { stdout, stderr, code } = await node([binOf('typescript', 'tsc'), '--pretty', 'false'], { cwd: folder });
  return stdout + stderr || (code === 0 ? '' : `exit status ${code}`);
}
