import { createReadStream, existsSync, readFileSync, type Stats, statSync } from 'node:fs';

import { ManifestError } from '../core/errors.js';
import { FILE_TOO_LARGE, MAX_FILE_BYTES } from '../core/limits.js';
import { describeFileError } from '../core/system-error.js';

/** Recognises a file's content that was passed in place of its path. Errors must not repeat it, as it may be secret. */
const LOOKS_LIKE_CONTENT = /\n|^(?:\s*[{[]\s*[{"]|\w+=|-----BEGIN|[\w+/=]{256,}$)/;

/** Runs a file operation. A failure becomes a one-line `ManifestError` that names `file`. */
export function accessing<Result>(file: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (cause) {
    throw fileError(file, cause);
  }
}

export function fileError(file: string, cause: unknown): ManifestError {
  if (LOOKS_LIKE_CONTENT.test(file)) return new ManifestError('expected the path of a file, and not its text');
  return new ManifestError(describeFileError(cause), { file }, { cause });
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

export function statInput(path: string, file: string): Stats {
  return accessing(file, () => statSync(path));
}

/** Reads a regular file. It is synchronous because that is faster than Node's thread pool for many small files. */
export function readInputFile(path: string, file: string): Uint8Array {
  const stats = statInput(path, file);
  if (!stats.isFile()) throw new ManifestError('not a regular file', { file });
  if (stats.size > MAX_FILE_BYTES) throw new ManifestError(FILE_TOO_LARGE, { file });
  return accessing(file, () => readFileSync(path));
}

/** Reads a file that may also be a pipe, such as `/dev/stdin` or what a shell makes of `<(…)`. */
export async function readAnyFile(path: string, file: string = path): Promise<Uint8Array> {
  return statInput(path, file).isFile() ? readInputFile(path, file) : readInputStream(createReadStream(path), file);
}

/** Reads a pipe or a device, whose size is not known beforehand. */
export async function readInputStream(chunks: AsyncIterable<Uint8Array | string>, file: string): Promise<Uint8Array> {
  const read: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of chunks) {
      read.push(typeof chunk === 'string' ? Buffer.from(chunk) : chunk);
      size += read.at(-1)!.length;
      if (size > MAX_FILE_BYTES) break;
    }
  } catch (cause) {
    throw new ManifestError(describeFileError(cause), { file }, { cause });
  }
  if (size > MAX_FILE_BYTES) throw new ManifestError(FILE_TOO_LARGE, { file });
  return Buffer.concat(read);
}
