import { addToGroup, isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { stringifyGoJson } from '../../core/json/stringify-json.js';

/** Gives a value by which to recognise an object after the function has run. `undefined` matches nothing. */
type Clue = (object: JsonObject, mark: number | undefined, index: number) => Json | undefined;

/**
 * For each object that a transformer function returned, finds the index of the input object that it came from, or
 * `undefined` if it is new. No input is matched twice. `marks` holds the index that each returned object still carries,
 * if any: a spread keeps it, but a deep copy loses it.
 */
export function matchOriginals(
  before: readonly Json[],
  after: readonly Json[],
  marks: readonly (number | undefined)[],
): (number | undefined)[] {
  // Most reliable first: the mark and the id, the mark, the id, all content but the name and namespace, the position.
  const clues: Clue[] = [
    (object, mark) => (mark === undefined ? undefined : [mark, identityOf(object)]),
    (_, mark) => mark,
    identityOf,
    (object) => ({ ...object, metadata: { ...metadataOf(object), name: '', namespace: '' } }),
    ({ kind = null }, _, index) => (before.length === after.length ? [index, kind] : undefined),
  ];
  const originals: (number | undefined)[] = after.map(() => undefined);
  const unclaimed = new Set(before.keys());
  for (const clue of clues) {
    const keyOf = (object: Json, mark: number | undefined, index: number): string | undefined => {
      const shared = isJsonObject(object) ? clue(object, mark, index) : undefined;
      return shared === undefined ? undefined : stringifyGoJson(shared);
    };
    const waiting = new Map<string | undefined, number[]>();
    for (const index of [...unclaimed].reverse()) {
      const key = keyOf(before[index]!, index, index);
      if (key !== undefined) addToGroup(waiting, key, index);
    }
    after.forEach((object, index) => {
      originals[index] ??= waiting.get(keyOf(object, marks[index], index))?.pop();
      unclaimed.delete(originals[index] ?? -1);
    });
  }
  return originals;
}

function identityOf(object: JsonObject): Json {
  const { name = null, namespace = null } = metadataOf(object);
  return [object['kind'] ?? null, namespace, name];
}

function metadataOf({ metadata = null }: JsonObject): JsonObject {
  return isJsonObject(metadata) ? metadata : {};
}
