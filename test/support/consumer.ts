import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { root } from '../../scripts/project.mjs';
import { folderWith } from './files.js';

export const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** A project with these files, and the built package installed in it, beside any `others`. */
export function projectWith(files = {}, others = []) {
  const folder = folderWith({ ...files, 'node_modules/keelson/package.json': JSON.stringify(manifest) });
  cpSync(join(root, 'dist'), join(folder, 'node_modules/keelson/dist'), { recursive: true });
  for (const dependency of others) {
    symlinkSync(join(root, 'node_modules', dependency), join(folder, 'node_modules', dependency), 'junction');
  }
  return folder;
}
