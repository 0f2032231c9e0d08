// The helpers that @kubernetes/client-node exports for a kubeconfig's files and lists.
import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';

import { homeFolder } from '../../config/user-folders.js';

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

/** The user's home folder, if it exists. */
export function findHomeDir(_platform?: string): string | null {
  const home = homeFolder();
  return home !== undefined && existsSync(home) ? home : null;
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
