import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { root } from '../scripts/project.mjs';
import { command } from './measure.mjs';

const PEER = '@kubernetes/client-node@2.0.2';

/** What Node needs to load the peer. */
export const PEER_FLAGS = process.version.startsWith('v20.') ? ['--require', join(root, 'bench/node20-gaps.cjs')] : [];

/** A project with both packages. The peer is 70 MB, so only those who run this install it. */
export function project() {
  const cwd = join(root, 'node_modules/.cache/bench');
  if (!existsSync(join(cwd, 'node_modules/keelson'))) {
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
    command('npm', ['install', '--ignore-scripts', PEER], { cwd, env: process.env });
    symlinkSync(root, join(cwd, 'node_modules/keelson'), 'junction');
  }
  return cwd;
}
