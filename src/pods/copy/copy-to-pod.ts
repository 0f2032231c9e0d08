import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';

import type { Client } from '../../client/client.js';
import { NetworkError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import { startSession } from '../exec/start-session.js';
import type { PodTarget } from '../options.js';
import { anchored, CopyFailure, type CopyJob, type CopyOptions, type CopyResult, runCopy } from './copy-job.js';
import { headOf } from './head-of.js';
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

/** An attempt that broke off at its very end has made the folder, and the next must not put another inside it. */
async function send(job: CopyJob, destination: { wasNew: boolean }): Promise<void> {
  const { kube, pod, options } = job;
  const root = basename(resolve(options.from)) || 'root';
  const unique = `.keelson-${randomUUID()}`;
  const entries = await listEntries(job, root);
  const isFolder = entries[0]!.header.type === 'directory';
  entries.push({ header: { name: unique, size: 0 } });

  // A final slash says that a file is to go inside a folder, and so must not become its name.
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
  // A failure to read fails the session, and the far side may give up before it has read all.
  pipeline(pack(job, entries), session.stdin).catch(() => {});
  const said = headOf(session.stdout);
  session.stdout.once('data', (text: string) => (destination.wasNew ||= text.startsWith(NEW_NAME)));
  const complaint = await headOf(session.stderr, `${unique} failed\n`);
  const exitCode = complaint.hasLastWords ? SCRIPT_FAILURE : await session.exitCode;

  const title = `cannot copy ${options.from} to ${options.to} in ${qualifiedName(pod)}`;
  if (exitCode !== 0) throw new CopyFailure(`${title}: ${complaint.text || `sh exited with ${exitCode}`}`, exitCode);
  // An API server may report a success when it has lost the node.
  if (!(await said).text.includes(unique)) throw new NetworkError(`${title}: the connection closed before the end`);
}
