// The releases of @kubernetes/client-node that keelson stands in for. They are large, so only what needs them installs them.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

import { root } from './project.mjs';

const GAPS = join(root, 'scripts/node20-gaps.cjs');
const dependencies = {
  '@kubernetes/client-node': '2.0.2',
  'client-node-1': 'npm:@kubernetes/client-node@1.4.0',
  'client-node-0': 'npm:@kubernetes/client-node@0.22.3',
  // The declarations of client-node 0.22.3 need these packages.
  '@types/request': '2.48.13',
  '@types/ws': '8.18.1',
};

/** The flags that Node needs to load client-node 2.0.2. */
export const PEER_FLAGS = process.version.startsWith('v20.') ? ['--require', GAPS] : [];

/** The folder of a project in which keelson and all those releases are installed. */
export function project() {
  const cwd = join(root, 'node_modules/.cache/originals');
  if (!existsSync(join(cwd, 'node_modules/keelson'))) {
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ type: 'module', dependencies }));
    execSync('npm install --ignore-scripts --no-audit --no-fund', { cwd, stdio: 'pipe' });
    symlinkSync(root, join(cwd, 'node_modules/keelson'), 'junction');
  }
  return cwd;
}

/** One release, by the name that it is installed under: its exports, and its `dist` folder. */
export function original(name) {
  const require = createRequire(join(project(), 'package.json'));
  require(GAPS);
  return { exports: require(name), dist: join(project(), 'node_modules', name, 'dist') };
}
