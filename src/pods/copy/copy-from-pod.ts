import { posix } from 'node:path';
import { Writable } from 'node:stream';

import { createTarDecoder, type ParsedTarEntry } from 'modern-tar';

import type { Client } from '../../client/client.js';
import { KeelsonError, messageOf } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import { startSession } from '../exec/start-session.js';
import type { PodTarget } from '../options.js';
import { anchored, CopyFailure, type CopyJob, type CopyOptions, type CopyResult, runCopy } from './copy-job.js';
import { type Head, headOf } from './head-of.js';
import { StagedCopy } from './unpack.js';

/** As many as Linux follows. */
const MAX_LINKS = 40;
/** What GNU tar says of an archive that is whole all the same. The first makes it exit with 1. */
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

/** If the path is a link, it copies nothing, and gives the path that it leads to. */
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

/** Runs tar. It resolves only if that has succeeded, and the archive is whole. */
async function forEachEntry(
  job: CopyJob,
  folder: string,
  root: string,
  take: (entry: ParsedTarEntry) => Promise<void>,
): Promise<void> {
  // GNU tar reads escapes in a name, and BusyBox has no flag to stop that.
  const program = `${folder}${root}`.includes('\\') ? ['env', 'TAR_OPTIONS=--no-unquote', 'tar'] : ['tar'];
  const command = [...program, '-cf', '-', '-C', folder, root];
  const session = await startSession(job.kube, job.pod, job.options, command);
  const complaint = headOf(session.stderr);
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
  // An archive that ends early is only the sign of a failure, which the command's own end explains.
  if (damage === undefined || session.stdout.destroyed) checkEnding(job, await session.exitCode, await complaint);
  if (damage !== undefined) throw new KeelsonError(`${titleOf(job)}: it sent no whole archive: ${messageOf(damage)}`);
}

function checkEnding(job: CopyJob, exitCode: number, { text, isWhole }: Head): void {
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
