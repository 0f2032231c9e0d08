import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

import { inject } from 'vitest';

import { cli } from '../../scripts/project.mjs';

/**
 * Runs a program to its end. Unless `env` says otherwise, its kubeconfig is the shared control plane's. That is started
 * only for a file that asks for it, as by `freshClient`; with no control plane, the kubeconfig is empty.
 */
export async function run(program, args, { input = '', cwd, env, onStderr } = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, KUBECONFIG: inject('childKubeconfig'), ...env } });
  child.stdin.on('error', () => {}).end(input);
  if (onStderr) child.stderr.on('data', onStderr);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, code };
}

export const node = (args, options) => run(process.execPath, args, options);

/** Runs the built command. */
export const keelson = (args, options) => node([cli, ...args], options);

/** Whether a test can be another user, or mount a file, in a user namespace. That takes Linux. */
export const canUnshare = spawnSync('unshare', ['--map-root-user', '--mount', 'true']).status === 0;

/** Runs the command as a user who owns the test's files, has no privileges, and has no entry in /etc/passwd. */
export const keelsonAsStranger = (args, options) =>
  run('unshare', ['--map-user=54321', '--map-group=54321', process.execPath, cli, ...args], options);

/** Runs a shell script that may mount things, which only it sees. In it, `keelson` is the built command. */
export const withMounts = (script, options) => {
  const prelude = 'set -e; program=$1; keelson() { "$0" "$program" "$@"; }';
  const shell = ['sh', '-c', `${prelude}\n${script}`, process.execPath, cli];
  return run('unshare', ['--map-root-user', '--mount', ...shell], options);
};
