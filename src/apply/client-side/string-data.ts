// A Secret's `stringData` is write-only: the server moves it into `data`. So no merge, on either side, can tell that
// one of its keys is in place already, or that one has left the file.
import { getOwn, isJsonObject, type JsonObject } from '../../core/json/data.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';

/** Of the keys that `stringData` had before, those that the Secret still holds and the file no longer has. */
export function keysThatLeft(before: readonly string[], secret: KubeObjectInput, live: KubeObject): string[] {
  const sets = (object: object, field: string, key: string): boolean =>
    (getOwn(mappingIn(object, field), key) ?? null) !== null;
  return before.filter(
    (key) => sets(live, 'data', key) && !sets(secret, 'data', key) && !sets(secret, 'stringData', key),
  );
}

export function removalOf(keys: readonly string[]): JsonObject {
  return Object.fromEntries(keys.map((key) => [key, null]));
}

/** Makes a client-side patch remove the keys that left `stringData`, and leave out a `stringData` that is in place. */
export function mendSecretPatch(
  patch: JsonObject,
  { original, modified, live }: { original: JsonObject | undefined; modified: KubeObjectInput; live: KubeObject },
): JsonObject {
  if (patch['data'] === null) return patch;
  const left = keysThatLeft(Object.keys(mappingIn(original ?? {}, 'stringData')), modified, live);
  if (left.length > 0) return { ...patch, data: { ...mappingIn(patch, 'data'), ...removalOf(left) } };

  const { stringData, ...rest } = patch;
  const held = mappingIn(live, 'data');
  const isInPlace =
    isJsonObject(stringData) &&
    patch['data'] === undefined &&
    Object.entries(stringData).every(
      ([key, text]) => typeof text === 'string' && Buffer.from(text).toString('base64') === getOwn(held, key),
    );
  return isInPlace ? rest : patch;
}

export function mappingIn(object: object, field: string): JsonObject {
  const value = (object as JsonObject)[field];
  return isJsonObject(value) ? value : {};
}
