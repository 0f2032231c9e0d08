// Packs local files into a tar archive.
import { createReadStream, type Stats } from 'node:fs';
import { lstat, readdir, readlink, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';

import { createTarPacker, type TarHeader } from 'modern-tar';

import { KeelsonError } from '../../core/errors.js';
import { describeFileError } from '../../core/system-error.js';
import { countBytes, type LocalSide } from './copy-job.js';

const OWNER_BITS = 0o700;
const READ_BYTES = 256 * 1024;
/**
 * tar reads whole records of this size. The archive is padded to one, so that tar finishes even where the end of its
 * input cannot be signalled.
 */
const RECORD_BYTES = 10_240;

export interface Entry {
  header: TarHeader;
  /** The local path to read, for a regular file. */
  path?: string;
}

/** Lists the archive's entries for `options.from`. The first is that file or folder itself, named `root`. */
export async function listEntries({ options, result }: LocalSide, root: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  // Windows reports every file as writable by everyone, which must not carry over to the container.
  const modeBits = process.platform === 'win32' ? 0o755 : options.preserve === false ? 0o777 : 0o7777;
  const visit = async (path: string, name: string, look: (path: string) => Promise<Stats>): Promise<void> => {
    options.signal.throwIfAborted();
    const stats = await reading(path, look(path));
    const header = { name, size: 0, mode: stats.mode & modeBits, uid: stats.uid, gid: stats.gid };
    if (stats.isFile()) entries.push({ header: { ...header, type: 'file', size: stats.size }, path });
    else if (stats.isSymbolicLink()) {
      const linkname = (await reading(path, readlink(path))).replaceAll(sep, '/');
      entries.push({ header: { ...header, type: 'symlink', linkname } });
    } else if (stats.isDirectory()) {
      // Windows reports no execute bit on a folder, without which Linux cannot enter it.
      const mode = process.platform === 'win32' ? 0o755 : header.mode;
      const folder = { ...header, type: 'directory', name: `${name}/` } as const;
      // BusyBox's tar applies a folder's mode at once. So a read-only folder is listed twice: as writable before its
      // contents, and with its real mode after them.
      entries.push({ header: { ...folder, mode: mode | OWNER_BITS } });
      for (const child of await reading(path, readdir(path))) await visit(join(path, child), `${name}/${child}`, lstat);
      if ((mode & OWNER_BITS) !== OWNER_BITS) entries.push({ header: { ...folder, mode } });
    } else if (name === root) throw new KeelsonError(`cannot copy ${path}: it is neither a file nor a folder`);
    else result.warnings.push(`left out ${path}, which is no file, folder or link`);
  };
  await visit(options.from, root, stat);
  return entries;
}

export async function* pack(job: LocalSide, entries: Entry[]): AsyncGenerator<Uint8Array, void> {
  const { readable, controller } = createTarPacker();
  const totalBytes = entries.reduce((sum, { header }) => sum + header.size, 0);
  const fill = async (): Promise<void> => {
    for (const { header, path } of entries) {
      const writer = controller.add(header).getWriter();
      for await (const chunk of path === undefined ? [] : contentsOf(path, header.size)) {
        await writer.write(chunk);
        countBytes(job, chunk.length, totalBytes);
      }
      await writer.close();
      if (path !== undefined) job.result.files++;
    }
    controller.finalize();
  };
  fill().catch((error: unknown) => controller.error(error));
  let length = 0;
  for await (const chunk of readable) {
    length += chunk.length;
    yield chunk;
  }
  yield new Uint8Array(RECORD_BYTES - (length % RECORD_BYTES));
}

/**
 * Reads the first `size` bytes of a file. One that has grown since it was listed, as a log does, is copied at its
 * listed size.
 */
async function* contentsOf(path: string, size: number): AsyncGenerator<Buffer, void> {
  if (size === 0) return;
  const file = createReadStream(path, { end: size - 1, highWaterMark: READ_BYTES });
  try {
    yield* file as AsyncIterable<Buffer>;
  } catch (cause) {
    throw unreadable(path, cause);
  }
  if (file.bytesRead < size) throw new KeelsonError(`cannot copy ${path}: it shrank while it was read`);
}

function reading<Result>(path: string, work: Promise<Result>): Promise<Result> {
  return work.catch((cause: unknown) => Promise.reject(unreadable(path, cause)));
}

function unreadable(path: string, cause: unknown): KeelsonError {
  const reason = path.includes('\ufffd') ? 'its name is not UTF-8' : describeFileError(cause);
  return new KeelsonError(`cannot read ${path}: ${reason}`, { cause });
}
