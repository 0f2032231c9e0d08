import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where keelson keeps what it can make or fetch again. Deleting it loses nothing. */
export function defaultCacheDir(): string {
  const { KEELSON_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return KEELSON_CACHE_DIR || join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'keelson');
}
