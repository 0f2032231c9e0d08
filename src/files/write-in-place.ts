// Overwriting a file that cannot be replaced by a rename, without losing its content to a full disk.
import { closeSync, fstatSync, ftruncateSync, openSync, readFileSync, truncateSync, writeSync } from 'node:fs';

/** A write whose disk space is reserved, but which has not yet changed the file's content. */
export interface PendingWrite {
  commit(): void;
  /** Releases the reserved space. It is safe to call after a `commit` that failed. */
  abandon(): void;
  /** Whether the new content is in a temporary copy, so that the file itself has not even been padded. */
  isCopy?: boolean;
}

/** Files are padded with blank lines, so a YAML or JSON file stays valid if it is read, or keelson dies, midway. */
const PADDING = '\n';

/** Grows the file to the size of its new content, so that a lack of space shows before any old byte is overwritten. */
export function reserveInPlace(file: string, content: Uint8Array): PendingWrite {
  const { size } = usingFile(file, (descriptor) => fstatSync(descriptor));
  const abandon = (): void => undoing(() => truncateSync(file, size));
  const padding = (length: number): Buffer => Buffer.alloc(Math.max(length, 0), PADDING);
  try {
    usingFile(file, (descriptor) => writeAt(descriptor, padding(content.length - size), size));
  } catch (error) {
    abandon();
    throw error;
  }
  const overwrite = (descriptor: number): void => {
    const before = readFileSync(descriptor);
    try {
      writeAt(descriptor, Buffer.concat([content, padding(before.length - content.length)]), 0);
      ftruncateSync(descriptor, content.length);
    } catch (error) {
      // A file system that copies on write can run out of space even here.
      undoing(() => writeAt(descriptor, before, 0));
      abandon();
      throw error;
    }
  };
  return { commit: () => usingFile(file, overwrite), abandon };
}

/** Opens a file for reading and writing, without emptying it, for as long as `use` runs. */
export function usingFile<Result>(file: string, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(file, 'r+');
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function writeAt(descriptor: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length;) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  }
}

function undoing(undo: () => void): void {
  try {
    undo();
  } catch {
    // Ignored: the caller reports the failure that made the undo necessary.
  }
}
