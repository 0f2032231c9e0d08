// `kubectl cp` out of a container: tar runs there, and its archive is unpacked here.
import { posix } from 'node:path';
import { Writable } from 'node:stream';

import { createTarDecoder, type ParsedTarEntry } from 'modern-tar';

import type { Client } from '../../client/client.js';
import { KeelsonError, messageOf } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import { startSession } from '../exec/start-session.js';
import type { PodTarget } from '../options.js';
import { anchored, CopyFailure, type CopyJob, type CopyOptions, type CopyResult, runCopy } from './copy-job.js';
import { type OutputHead, headOf } from './output-head.js';
import { StagedCopy } from './unpack.js';

/** How many symbolic links in a row are followed, which is Linux's limit too. */
const MAX_LINKS = 40;
/** Warnings from GNU tar that leave the archive complete. The first makes tar exit with 1. */
const HARMLESS = /: (?:file changed as we read it|socket ignored)$/;

/**
 * Copies a file or a folder out of a container, which needs `tar`. If `to` is a folder that exists, a file goes inside
 * it, and so do the contents of a folder. Nothing takes its final name before all has arrived, and nothing is written
 * outside `to`, whatever the Pod sends.
 *
 * @example
 * await copyFromPod(kube, pod, { from: '/var/reports', to: 'reports' });
 */
export function copyFromPod(kube: Client, target: PodTarget, options: CopyOptions): Promise<CopyResult> {
  return runCopy('copyFromPod', { kube, target, options }, async (job) => {
    let path: string | undefined = anchored(options.from);
    for (let links = 0; path !== undefined; links++) {
      if (links > MAX_LINKS) throw new KeelsonError(`${titleOf(job)}: too many symbolic links`);
      path = await receive(job, path);
    }
  });
}

/** Copies `path` out of the container. If it is a symbolic link, this copies nothing and returns the link's target. */
async function receive(job: CopyJob, path: string): Promise<string | undefined> {
  // The path is not normalised, since only the container knows where a `..` after a link leads.
  const isFolder = /\/\.{0,2}$/.test(path);
  const [folder, root] = isFolder ? [path, '.'] : [posix.dirname(path), `./${posix.basename(path)}`];
  let copy: StagedCopy | undefined;
  let link: string | undefined;
  try {
    await forEachEntry(job, folder, root, async (entry) => {
      const { type, linkname } = entry.header;
      if (copy === undefined && (type === 'file' || type === 'directory'))
        copy = await StagedCopy.begin(job, root, type);
      if (copy !== undefined) return copy.add(entry);
      if (type === 'symlink') link = linkname!.startsWith('/') ? linkname : `${folder}/${linkname}`;
      return entry.body.cancel();
    });
    if ((copy ?? link) === undefined) throw new KeelsonError(`${titleOf(job)}: it is neither a file nor a folder`);
    await copy?.moveIntoPlace();
    return link;
  } finally {
    await copy?.tidy();
  }
}

/**
 * Runs tar in the container, and passes each entry to `take`. Resolves only if tar succeeded and the archive is
 * complete.
 */
async function forEachEntry(
  job: CopyJob,
  folder: string,
  root: string,
  take: (entry: ParsedTarEntry) => Promise<void>,
): Promise<void> {
  // GNU tar interprets backslashes in a name. The option against that goes in a variable, since BusyBox would refuse it
  // as a flag.
  const program = `${folder}${root}`.includes('\\') ? ['env', 'TAR_OPTIONS=--no-unquote', 'tar'] : ['tar'];
  const command = [...program, '-cf', '-', '-C', folder, root];
  const session = await startSession(job.kube, job.pod, job.options, command);
  const stderr = headOf(session.stderr);
  const { readable, writable } = createTarDecoder({ strict: true });
  const decoder = Writable.fromWeb(writable).on('error', () => {});
  session.stdout.once('close', () => decoder.end()).pipe(decoder);
  const entries = readable.getReader();
  let damage: unknown;
  entries.closed.catch((error: unknown) => (damage = error));
  try {
    for (let next = await entries.read(); !next.done; next = await entries.read()) await take(next.value);
  } catch (error) {
    if (error !== damage) throw error;
  }
  // When the archive ends early, tar's exit code and stderr explain why, so they are checked first.
  if (damage === undefined || session.stdout.destroyed) checkTarExit(job, await session.exitCode, await stderr);
  if (damage !== undefined) throw new KeelsonError(`${titleOf(job)}: it sent no whole archive: ${messageOf(damage)}`);
}

function checkTarExit(job: CopyJob, exitCode: number, { text, isWhole }: OutputHead): void {
  const lines = text.split('\n').filter((line) => line !== '');
  const isHarmless = exitCode === 1 && isWhole && lines.length > 0 && lines.every((line) => HARMLESS.test(line));
  if (exitCode !== 0 && !isHarmless) {
    throw new CopyFailure(`${titleOf(job)}: ${lines.join('; ') || `tar exited with ${exitCode}`}`, exitCode);
  }
  job.result.warnings.push(...lines);
}

function titleOf({ pod, options }: CopyJob): string {
  return `cannot copy ${options.from} from ${qualifiedName(pod)}`;
}
