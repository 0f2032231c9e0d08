// The helpers that @kubernetes/client-node exports for a kubeconfig's files and lists.
import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';

/** An entry of a kubeconfig, which `findObject` looks up by its name. */
export interface Named {
  name: string;
}

/** A relative path is taken to start at `root`. */
export function makeAbsolutePath(root: string, file: string): string {
  return !root || isAbsolute(file) ? file : join(root, file);
}

/** The bytes of a file, or else of some base64. */
export function bufferFromFileOrString(file?: string, data?: string): Buffer | null {
  if (file) return readFileSync(file);
  return data ? Buffer.from(data, 'base64') : null;
}

/**
 * The user's home folder: `HOME`, if it exists. Windows has three candidates, among which this chooses as client-go's
 * `homedir.HomeDir` does: one with a kubeconfig, or else a writable one, or else one that exists.
 */
export function findHomeDir(platform: string = process.platform): string | null {
  const { HOME, HOMEDRIVE, HOMEPATH, USERPROFILE } = process.env;
  if (platform !== 'win32') return HOME && existsSync(HOME) ? HOME : null;
  const onDrive = HOMEDRIVE && HOMEPATH && join(HOMEDRIVE, HOMEPATH);
  const configured = [HOME, onDrive, USERPROFILE].find((home) => home && existsSync(join(home, '.kube', 'config')));
  const homes = [HOME, USERPROFILE, onDrive].filter((home): home is string => Boolean(home));
  return configured ?? homes.find(isWritable) ?? homes.find((home) => existsSync(home)) ?? homes[0] ?? null;
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Finds an entry by name. If the entry nests its settings under `key`, as in a kubeconfig file, those are returned with
 * the name.
 */
export function findObject<T extends Named>(list: T[], name: string, key: string): T | null {
  const found = (list as T[] | null)?.find((item) => item.name === name) ?? null;
  const inner = (found as Record<string, unknown> | null)?.[key];
  return typeof inner === 'object' && inner !== null ? ({ ...inner, name } as T) : found;
}
