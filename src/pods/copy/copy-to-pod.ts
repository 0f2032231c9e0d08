// `kubectl cp` into a container: a tar archive is made here, and a shell script unpacks it there.
import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';

import type { Client } from '../../client/client.js';
import { NetworkError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import { startSession } from '../exec/start-session.js';
import type { PodTarget } from '../options.js';
import { anchored, CopyFailure, type CopyJob, type CopyOptions, type CopyResult, runCopy } from './copy-job.js';
import { headOf } from './output-head.js';
import { listEntries, pack } from './pack.js';
import { NEW_NAME, RECEIVE_SCRIPT, SCRIPT_FAILURE } from './receive-script.js';

/**
 * Copies a file or a folder into a container, which needs `sh` and `tar`. If `to` is a folder that exists, the copy goes
 * inside it, or given `from: 'folder/.'`, the contents do. Nothing takes its final name before all has arrived.
 *
 * @example
 * await copyToPod(kube, pod, { from: 'fixtures', to: '/srv/fixtures' });
 */
export function copyToPod(kube: Client, target: PodTarget, options: CopyOptions): Promise<CopyResult> {
  const destination = { wasNew: false };
  return runCopy('copyToPod', { kube, target, options }, (job) => send(job, destination));
}

/**
 * Makes one attempt. `destination.wasNew` records that an earlier attempt found no folder at `to`. That attempt may
 * have made the folder just before it broke off, and a retry must fill that folder, not put a second copy inside it.
 */
async function send(job: CopyJob, destination: { wasNew: boolean }): Promise<void> {
  const { kube, pod, options } = job;
  const root = basename(resolve(options.from)) || 'root';
  const unique = `.keelson-${randomUUID()}`;
  const entries = await listEntries(job, root);
  const isFolder = entries[0]!.header.type === 'directory';
  entries.push({ header: { name: unique, size: 0 } });

  // For a file, a final slash is kept: it says that `to` is a folder to put the file in, and not the file's new name.
  const to = isFolder ? anchored(options.to).replace(/(?<=[^/])\/+$/, '') : anchored(options.to);
  const inner = destination.wasNew || /^\.\.?$/.test(basename(options.from)) ? '.' : root;
  const command = [
    'sh',
    '-c',
    RECEIVE_SCRIPT,
    'sh',
    to,
    inner,
    root,
    unique,
    options.preserve === false ? 'drop' : 'keep',
  ];
  const session = await startSession(kube, pod, { ...options, stdin: true }, command);
  // Errors can be ignored here: a file that cannot be read also fails the session, and the script may fail before it
  // has read everything.
  pipeline(pack(job, entries), session.stdin).catch(() => {});
  const stdout = headOf(session.stdout);
  session.stdout.once('data', (text: string) => (destination.wasNew ||= text.startsWith(NEW_NAME)));
  const stderr = await headOf(session.stderr, `${unique} failed\n`);
  const exitCode = stderr.hasEndMarker ? SCRIPT_FAILURE : await session.exitCode;

  const title = `cannot copy ${options.from} to ${options.to} in ${qualifiedName(pod)}`;
  if (exitCode !== 0) throw new CopyFailure(`${title}: ${stderr.text || `sh exited with ${exitCode}`}`, exitCode);
  // An API server may report a success after losing its connection to the node, so the script's own last line must have
  // arrived.
  if (!(await stdout).text.includes(unique)) throw new NetworkError(`${title}: the connection closed before the end`);
}
