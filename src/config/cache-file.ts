import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';

import { defaultCacheDir } from './user-folders.js';

/** A cached file's content, if it is whole and was stored under the same `version`. Another user's file is not trusted. */
export function readCached(name: string, version: string): Buffer | undefined {
  const folder = defaultCacheDir();
  if (folder === undefined) return undefined;
  try {
    const path = join(folder, name);
    if (statSync(path).uid !== (process.getuid?.() ?? 0)) return undefined;
    const bytes = readFileSync(path);
    const start = bytes.indexOf('\n') + 1;
    const content = bytes.subarray(start);
    return bytes.toString('utf8', 0, start) === headerOf(version, content) ? content : undefined;
  } catch {
    return undefined;
  }
}

/** Stores a file whole or not at all. A cache that cannot be written only costs time, so that is no error. */
export function writeCached(name: string, version: string, content: Uint8Array): void {
  const folder = defaultCacheDir();
  if (folder === undefined) return;
  try {
    const path = join(folder, name);
    const temporary = `${path}.${process.pid}.tmp`;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(temporary, Buffer.concat([Buffer.from(headerOf(version, content)), content]), {
        flag: 'wx',
        mode: 0o600,
      });
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch {
    // The next run does the work again.
  }
}

/** The checksum lets a reader trust the content. Damaged bytecode, for one, would crash the process. */
function headerOf(version: string, content: Uint8Array): string {
  return `${version} ${crc32(content)}\n`;
}
