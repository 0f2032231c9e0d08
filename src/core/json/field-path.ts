import { getOwn, isJsonObject, type Json } from './data.js';

/** The value at a path through mappings, or `undefined` if the path leads nowhere. */
export function valueAt(root: unknown, path: readonly string[]): Json | undefined {
  let value = root as Json | undefined;
  for (const name of path) value = isJsonObject(value) ? getOwn(value, name) : undefined;
  return value;
}

/** Sets the value at a path in a copy, and adds the mappings that are missing on the way. The rest is shared. */
export function withValueAt<Root extends object>(root: Root, path: readonly string[], value: Json): Root {
  const set = (held: unknown, [name, ...rest]: readonly string[]): Json =>
    name === undefined ? value : { ...(isJsonObject(held) ? held : {}), [name]: set(valueAt(held, [name]), rest) };
  return set(root, path) as Root;
}
