// kustomize keeps a key such as `80` or `true` as it was written, and fails only when it turns that key's mapping into
// JSON: for the output, for a JSON patch, or to unwrap a list. A key that is gone by then does no harm. So each mapping
// remembers such keys, and they are checked at those points.
import { errorAt, type MappingNode, type Place } from '../../yaml/nodes.js';
import { resolvePlain } from '../../yaml/read/resolve.js';
import { asGoTimestamp } from '../../yaml/read/timestamp.js';
import type { BuildContext } from '../context.js';

/** Called for each key that a generator or a transformer writes. kustomize puts no quotes around such a key. */
export function noteUnquotedKey(mapping: MappingNode, key: string, { source, offset }: Place): void {
  if (key === '' || (typeof resolvePlain(key, 'kustomize') === 'string' && asGoTimestamp(key) === undefined)) return;
  (mapping.nonStringKeys ??= new Map()).set(key, { source, offset });
}

/** Called for each key that a patch adds to a mapping. The key keeps the quotes that it has in the patch. */
export function notePatchedKey(mapping: MappingNode, key: string, patch: MappingNode): void {
  const place = patch.nonStringKeys?.get(key);
  if (place === undefined) mapping.nonStringKeys?.delete(key);
  else (mapping.nonStringKeys ??= new Map()).set(key, place);
}

/** Warns of each key of one mapping on which kustomize would fail, or with `bugCompatible` fails too. */
export function checkKeys(mapping: MappingNode, context: BuildContext): void {
  if (mapping.nonStringKeys === undefined) return;
  for (const [key, place] of mapping.nonStringKeys) {
    if (mapping.entries.has(key) && !context.corrects('nonStringKey', place))
      throw errorAt(place, 'kustomize cannot print a key that reads as a number, a boolean, a date or null');
  }
  mapping.nonStringKeys = undefined;
}
