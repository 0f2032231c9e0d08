// How each package manager is told to install the alias package in place of client-node.
import { KeelsonError } from '../../core/errors.js';
import { getOwn, isJsonObject, type JsonObject } from '../../core/json/data.js';
import { ALIAS_NAME } from './alias-package.js';

export const ORIGINAL = '@kubernetes/client-node';

export interface Alias {
  version: string;
  /** The archive, as a dependency names it. */
  spec: string;
  integrity: string;
  /** The packages that get this alias. With none, all do. */
  dependents: string[];
}

/** Adds to the overrides of pnpm or Yarn, whose keys have a separator between a dependent and its dependency. */
export function overrideByPath(overrides: JsonObject, { spec, dependents }: Alias, separator: string): void {
  const forAll = dependents.length === 0 ? spec : overrides[ORIGINAL];
  // Yarn takes the first key that matches, so the key for all packages goes last.
  delete overrides[ORIGINAL];
  for (const name of dependents) overrides[`${name}${separator}${ORIGINAL}`] = spec;
  if (forAll !== undefined) overrides[ORIGINAL] = forAll;
}

export function overrideForNpm(manifest: JsonObject, { spec, dependents }: Alias): void {
  const overrides = mappingAt(manifest, 'overrides');
  // `$NAME` stands for the project's own dependency of that name.
  if (dependents.length === 0) overrides[ORIGINAL] = `$${ORIGINAL}`;
  for (const name of dependents) {
    // An override of the dependent itself moves to the key `.`.
    const own = getOwn(overrides, name);
    if (typeof own === 'string') overrides[name] = { '.': own };
    mappingAt(overrides, name)[ORIGINAL] = spec;
  }
}

/**
 * Prepares npm's lockfile for the override. npm 10 to 12 would keep a copy of client-node that is locked under a
 * dependent, or else look for the archive in that dependent's folder, and fail.
 */
export function lockForNpm({ packages }: JsonObject, { version, spec, integrity, dependents }: Alias): void {
  if (!isJsonObject(packages)) return;
  const isFolderOf = (name: string, path: string): boolean => `/${path}`.endsWith(`/node_modules/${name}`);
  for (const [path, locked] of Object.entries(packages)) {
    const isOriginal = isFolderOf(ORIGINAL, path) && isJsonObject(locked) && locked['name'] !== ALIAS_NAME;
    if (dependents.length === 0 && isOriginal) delete packages[path];
    if (dependents.some((name) => isFolderOf(name, path)))
      packages[`${path}/node_modules/${ORIGINAL}`] = { name: ALIAS_NAME, version, resolved: spec, integrity };
  }
}

/** The mapping under a key, which is added if it is missing. */
export function mappingAt(parent: JsonObject, key: string): JsonObject {
  const value = getOwn(parent, key) ?? (parent[key] = {});
  if (!isJsonObject(value)) throw new KeelsonError(`cannot add the alias to "${key}", which is not an object`);
  return value;
}
