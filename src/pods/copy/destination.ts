// Where a copy from a Pod goes, and how it takes the place of what is there.
import { chmod, lstat, mkdir, mkdtemp, readdir, realpath, rename, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join, posix, resolve, sep } from 'node:path';

import { codeOf, KeelsonError } from '../../core/errors.js';
import type { CopyJob, CopyOptions } from './copy-job.js';

const OWNER_WRITES = 0o200;
/**
 * Characters that a file's name must not have: NUL, and on Windows those that mark a folder, a drive or an alternate
 * data stream.
 */
export const UNSAFE_IN_A_NAME: RegExp = process.platform === 'win32' ? /[\\:\0]/ : /\0/;

export function unfitName(name: string): KeelsonError {
  return new KeelsonError(`${JSON.stringify(name)} cannot be the name of a file on this system`);
}

export interface Destination {
  path: string;
  /** A new, empty folder on the same file system as `path`, in which the copy is assembled. */
  stage: string;
  /** Removes the stage, and any folders that were made only to hold it. */
  tidy(): Promise<void>;
}

export async function prepareDestination({ from, to }: CopyOptions, type: 'file' | 'directory'): Promise<Destination> {
  const there = await stat(to).catch(() => undefined);
  // The final rename would replace a special file, such as /dev/null.
  if (there?.isFile() === false && !there.isDirectory()) {
    throw new KeelsonError(`cannot copy to ${to}: it is neither a file nor a folder`);
  }
  const name = posix.basename(from);
  if (type === 'file' && /^\.{0,2}$/.test(name)) throw new KeelsonError(`the Pod sent a file for the folder ${from}`);
  const named = there === undefined ? resolve(to) : await realpath(to);
  const isInside = there?.isDirectory() ?? (type === 'file' && (to.endsWith('/') || to.endsWith(sep)));
  if (isInside && type === 'file' && UNSAFE_IN_A_NAME.test(name)) throw unfitName(name);
  const home = isInside ? named : dirname(named);
  // Windows refuses to make the root of a drive, though it exists.
  const firstMade = home === dirname(home) ? undefined : await mkdir(home, { recursive: true });
  const stage = await mkdtemp(join(home, '.keelson-'));
  return {
    path: isInside && type === 'file' ? join(named, name) : named,
    stage,
    async tidy() {
      await rm(stage, { recursive: true, force: true });
      for (let made = home; firstMade !== undefined && made.startsWith(firstMade); made = dirname(made)) {
        await rmdir(made).catch(() => {});
      }
    },
  };
}

/**
 * Moves a file or a folder into place. A folder is merged into one that exists, which keeps its own mode. Any clash
 * between a file and a folder is found before anything moves. `folderModes`, keyed by path within the tree, are applied
 * last, so that no read-only folder blocks a move.
 */
export async function moveTree(
  source: string,
  destination: string,
  folderModes: Map<string, number | undefined>,
  { preserve, signal }: CopyJob['options'],
): Promise<void> {
  const [moves, locked] = [[] as string[], [] as string[]];
  const plan = async (inner: string): Promise<void> => {
    const [from, to] = [join(source, inner), join(destination, inner)];
    const there = await lstat(to).catch((error: unknown) =>
      codeOf(error) === 'ENOENT' ? undefined : Promise.reject(error),
    );
    if (there === undefined) return void moves.push(inner);
    const here = await lstat(from);
    if (there.isDirectory() !== here.isDirectory()) {
      const kind = there.isSymbolicLink() ? 'a link' : there.isDirectory() ? 'a folder' : 'a file';
      throw new KeelsonError(`cannot put a ${here.isDirectory() ? 'folder' : 'file'} at ${to}, which is ${kind}`);
    }
    // A file that only its owner can access stays that way, since it may have been made in advance to hold a secret.
    const privately = (there.mode & 0o077) === 0 ? here.mode & 0o700 : here.mode;
    if (here.isFile() && there.isFile()) await chmod(from, (preserve === false ? there.mode : privately) & 0o777);
    if (!here.isDirectory()) return void moves.push(inner);
    const isLocked = (there.mode & OWNER_WRITES) === 0;
    if (isLocked) locked.push(to);
    folderModes.set(inner, isLocked ? there.mode & 0o7777 : undefined);
    for (const name of await readdir(from)) await plan(join(inner, name));
  };
  await plan('.');
  signal.throwIfAborted();
  for (const folder of locked) await chmod(folder, 0o700);
  for (const inner of moves) await rename(join(source, inner), join(destination, inner));
  const deepestFirst = [...folderModes].sort(([a], [b]) => b.length - a.length || (a === '.' ? 1 : -1));
  for (const [inner, mode] of deepestFirst) if (mode !== undefined) await chmod(join(destination, inner), mode);
}
