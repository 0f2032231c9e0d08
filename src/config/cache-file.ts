import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';

import { defaultCacheDir } from './user-folders.js';

/**
 * Reads a file from keelson's cache. It returns `undefined` if the file is missing, damaged, stored under another
 * `version`, or owned by another user.
 */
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

/** Stores a file in keelson's cache, atomically. A failure is ignored, since a missing cache only costs time. */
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

/** A cached file's first line. Its checksum detects damage, which in cached V8 bytecode would crash the process. */
function headerOf(version: string, content: Uint8Array): string {
  return `${version} ${crc32(content)}\n`;
}
