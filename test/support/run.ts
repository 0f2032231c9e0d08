import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

import { inject } from 'vitest';

import { cli } from '../../scripts/project.mjs';

/** Runs a program to its end. Its kubeconfig is the test control plane's, unless `env` says otherwise. */
export async function run(program, args, { input = '', cwd, env } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, KUBECONFIG: inject('kubeconfig'), ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, code };
}

export const node = (args, options) => run(process.execPath, args, options);

/** Runs the built command. */
export const keelson = (args, options) => node([cli, ...args], options);
