// The one routine that rewrites a user's file, such as a kubeconfig or a kustomization.
import {
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, join, sep } from 'node:path';

import { type PendingWrite, reserveInPlace, usingFile } from './write-in-place.js';

export interface ReplaceOptions {
  /** The mode of a file that does not exist yet, before the umask. */
  newMode?: number;
  /** Makes the error to throw for a failure at one file. By default the system's own is thrown. */
  errorOf?: (file: string, cause: unknown) => Error;
  /** Whether the files are still as the caller read them. It is asked as late as can be, and `false` writes nothing. */
  isCurrent?: () => boolean;
}

/** How the name of each file starts that keelson keeps for a moment in a user's folder. */
export const SCRATCH_PREFIX = '.keelson-';

/**
 * Gives files new content, and keeps their owner, group, mode and links. A file that the user may not write is an error.
 *
 * A copy is renamed over the file where that keeps all of those, since no reader then sees half of the content. Any
 * other file is written in place. Every file gets its space before the first one changes, so a full disk or a read-only
 * file leaves them all as they were. It gives whether it has written them.
 */
export function replaceFiles(files: ReadonlyMap<string, string | Uint8Array>, options: ReplaceOptions = {}): boolean {
  const { newMode = 0o666, isCurrent = (): boolean => true, errorOf = (_, cause): unknown => cause } = options;
  // To wait for the disk after each of a build's thousands of files would take seconds.
  const syncs = files.size === 1;
  const pending = new Map<string, PendingWrite>();
  const abandon = (): void => [...pending.values()].reverse().forEach((write) => write.abandon());
  let current = [...files.keys()][0] ?? '';
  try {
    if (!isCurrent()) return false;
    for (const [file, content] of files) {
      current = file;
      pending.set(file, prepare(file, typeof content === 'string' ? Buffer.from(content) : content, newMode, syncs));
    }
    // The wait for the disk is long enough for another writer. A file that is written in place has had no such wait,
    // and has been grown already.
    if ([...pending.values()].every(({ isCopy }) => isCopy) && !isCurrent()) return (abandon(), false);
    for (const [file, write] of pending) {
      current = file;
      write.commit();
      pending.delete(file);
    }
    return true;
  } catch (cause) {
    abandon();
    throw errorOf(current, cause);
  }
}

function prepare(file: string, content: Uint8Array, newMode: number, syncs: boolean): PendingWrite {
  const old = statSync(file, { throwIfNoEntry: false });
  if (old === undefined) {
    const target = danglingLinkTarget(file);
    const copy = createBeside(target, newMode);
    return stage(copy, content, syncs, () => renameSync(copy.path, target));
  }
  // A device or a pipe, such as /dev/stdout, has no content to keep.
  if (!old.isFile() && !old.isDirectory()) return { commit: () => writeFileSync(file, content), abandon: () => {} };
  // A rename asks only for the right to change the folder, so the right to change the file is tried here.
  usingFile(file, () => {});
  const copy = mayBeRenamedOver(old) ? createMatchingCopy(file, old) : undefined;
  if (copy === undefined) return reserveInPlace(file, content);
  return stage(copy, content, syncs, () => {
    try {
      renameSync(copy.path, copy.target);
    } catch {
      // A file that is mounted by itself, as by `docker run -v`, may look like any other until now.
      rmSync(copy.path, { force: true });
      reserveInPlace(file, content).commit();
    }
  });
}

/**
 * A rename parts a file from its hard links, and drops its access control list, which Node cannot read. On Windows every
 * file has such a list. On Linux a list that grants more than "others" have shows in the group's bits of the mode.
 */
function mayBeRenamedOver({ nlink, mode }: Stats): boolean {
  return nlink === 1 && process.platform !== 'win32' && ((mode >> 3) & ~mode & 0o7) === 0;
}

/** An open, empty file that is to take the place of `target`. */
interface Copy {
  path: string;
  target: string;
  descriptor: number;
}

function createBeside(target: string, mode: number): Copy {
  // The target's own name may be as long as a name can be. Processes in different containers may share a pid.
  const path = join(dirname(target), `${SCRATCH_PREFIX}${Math.random().toString(36).slice(2)}.tmp`);
  return { path, target, descriptor: openSync(path, 'wx', mode) };
}

/** A copy with the file's owner, group and mode, on the file's device, if the folder and the user's rights allow one. */
function createMatchingCopy(file: string, old: Stats): Copy | undefined {
  let copy: Copy | undefined;
  try {
    copy = createBeside(realpathSync.native(file), 0o600);
    fchownSync(copy.descriptor, old.uid, old.gid);
    fchmodSync(copy.descriptor, old.mode);
    const made = fstatSync(copy.descriptor);
    if ((['dev', 'uid', 'gid', 'mode'] as const).every((field) => made[field] === old[field])) return copy;
  } catch {
    // Writing in place needs none of these rights.
  }
  if (copy !== undefined) {
    closeSync(copy.descriptor);
    rmSync(copy.path, { force: true });
  }
  return undefined;
}

function stage({ path, descriptor }: Copy, content: Uint8Array, syncs: boolean, commit: () => void): PendingWrite {
  const abandon = (): void => rmSync(path, { force: true });
  try {
    try {
      writeFileSync(descriptor, content);
      if (syncs) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    abandon();
    throw error;
  }
  return { commit, abandon, isCopy: true };
}

/** Where a file that does not exist is to be made. A symbolic link may already point there. */
function danglingLinkTarget(file: string): string {
  if (lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() !== true) return file;
  const next = readlinkSync(file);
  return danglingLinkTarget(isAbsolute(next) ? next : realpathSync.native(dirname(file)) + sep + next);
}
