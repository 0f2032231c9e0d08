import { homedir } from 'node:os';
import { join } from 'node:path';

/** The user's home folder. A container's user may have none: no `HOME`, and no entry in /etc/passwd. */
export function homeFolder(): string | undefined {
  try {
    return homedir() || undefined;
  } catch {
    return undefined;
  }
}

/**
 * keelson's cache folder, which is safe to delete. It is `undefined` if no variable names one and the user has no home
 * folder.
 */
export function defaultCacheDir(): string | undefined {
  const { KEELSON_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (KEELSON_CACHE_DIR) return KEELSON_CACHE_DIR;
  const home = homeFolder();
  const caches = XDG_CACHE_HOME || LOCALAPPDATA || (home && join(home, '.cache'));
  return caches && join(caches, 'keelson');
}
