import { getOwn, isJsonObject, type Json } from './data.js';

/** The value at a path of mapping keys, or `undefined` if there is none. It does not look inside lists. */
export function valueAt(root: unknown, path: readonly string[]): Json | undefined {
  let value = root as Json | undefined;
  for (const name of path) value = isJsonObject(value) ? getOwn(value, name) : undefined;
  return value;
}

/**
 * Returns a copy of `root` with a value set at a path, adding any missing mappings. Parts off that path are shared with
 * `root`.
 */
export function withValueAt<Root extends object>(root: Root, path: readonly string[], value: Json): Root {
  const set = (held: unknown, [name, ...rest]: readonly string[]): Json =>
    name === undefined ? value : { ...(isJsonObject(held) ? held : {}), [name]: set(valueAt(held, [name]), rest) };
  return set(root, path) as Root;
}
