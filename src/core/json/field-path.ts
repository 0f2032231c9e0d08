import { getOwn, isJsonObject, type Json } from './data.js';

/** The keys and list indexes that lead to a field. */
export type FieldPath = readonly (string | number)[];

/** Writes a path as the API server does: `spec.containers[0].image`, `metadata.labels[app.kubernetes.io/name]`. */
export function formatFieldPath(path: FieldPath): string {
  return path
    .map((step, index) =>
      typeof step === 'string' && /^[\w$-]+$/.test(step) ? `${index === 0 ? '' : '.'}${step}` : `[${step}]`,
    )
    .join('');
}

/** A formatted path that is the same for each item of a list: `spec.containers[].image`. */
export function withoutIndexes(path: string): string {
  return path.replace(/\[\d+\]/g, '[]');
}

/** Splits a path that `formatFieldPath` or the API server wrote. Only the object can tell whether `[0]` is an index. */
export function parseFieldPath(text: string): string[] {
  return Array.from(text.matchAll(/\[(.*?)(?:\](?=$|[.[])|$)|[^.[]+/gs), ([plain, bracketed]) => bracketed ?? plain);
}

/** The value at a path of keys and list indexes, or `undefined` if there is none. */
export function fieldAt(root: Json | undefined, path: FieldPath): Json | undefined {
  return path.reduce((held, step) => (Array.isArray(held) ? held[Number(step)] : valueAt(held, [String(step)])), root);
}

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

/** Reads one step of a JSON pointer (RFC 6901). */
export function unescapePointerToken(token: string): string {
  return token.replaceAll('~1', '/').replaceAll('~0', '~');
}
