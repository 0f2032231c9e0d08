// To learn which fields an apply removes, the API server takes a manager's fields out of an object, converts what is
// left, and counts each field of the answer as still wanted. The last such answer is what it validates and stores. So a
// hook must be given the fields that its type promises, and the answer must hold nothing that came only from those.
// See `prune` in structured-merge-diff's merge/update.go.
import { getOwn, isJsonObject, type JsonObject } from '../../core/json/data.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { schemaOfField } from '../../schema/structural.js';
import { isPromised } from '../absent-fields.js';
import { filled } from './stand-ins.js';

/** One place in each of the objects that are compared. */
interface Place {
  /** In the hook's results for the object with each set of stand-ins. */
  empty: unknown;
  other: unknown;
  /** In its results when stand-ins replace the object's own values too. */
  blankEmpty: unknown;
  blankOther: unknown;
  /** In the object as the server sent it, and as the hook was given it. */
  sent: unknown;
  given: unknown;
}

/** Converts an object that lacks some of the fields of its schema, `from`. */
export async function convertPartial(
  sent: JsonObject,
  { from, to = {} }: { from: OpenApiSchema; to: OpenApiSchema | undefined },
  convert: (object: JsonObject) => Promise<object>,
): Promise<object> {
  const given = filled(sent, from, 'empty');
  const empty = await convert(structuredClone(given));
  let place: Place;
  try {
    const other = await convert(filled(sent, from, 'other'));
    const blankEmpty = await convert(filled(sent, from, 'empty', true));
    const blankOther = await convert(filled(sent, from, 'other', true));
    place = { empty, other, blankEmpty, blankOther, sent, given };
  } catch {
    // A hook may refuse made-up values. A stand-in is then known only where the hook has left it in its place.
    const other = filled(sent, from, 'other');
    place = { empty, other, blankEmpty: given, blankOther: other, sent, given };
  }
  return withoutStandIns(place, to, false) as object;
}

/** Gives `undefined` for a value that changes with the stand-ins, and not with the object's own values. */
function withoutStandIns(place: Place, schema: OpenApiSchema, isRequired: boolean): unknown {
  const { empty, other, blankEmpty, blankOther, sent, given } = place;
  const { isDeepStrictEqual: same } = process.getBuiltinModule('node:util');
  if (Number.isNaN(empty)) return undefined;
  const isMadeUp = !same(empty, other) && same(empty, blankEmpty) && same(other, blankOther);
  const hasItems = Array.isArray(empty) && Array.isArray(other) && empty.length === other.length;
  if (!isMapping(empty) && !(hasItems && empty.every(isMapping))) return isMadeUp ? undefined : empty;
  // An optional mapping may be the object's own under another name, as `tls: {}` is before its defaults. It stays.
  if (isMadeUp && sent === undefined && (isRequired || given !== undefined)) return undefined;

  if (Array.isArray(empty))
    return empty.map((_, index) => withoutStandIns(inside(place, index), schema.items ?? {}, false) ?? {});
  return Object.fromEntries(
    Object.keys(empty).map((name) => [
      name,
      withoutStandIns(inside(place, name), schemaOfField(schema, name) ?? {}, isPromised(schema, name)),
    ]),
  );
}

/** A `Date` or a `Quantity` that a hook gives is one value. */
function isMapping(value: unknown): value is JsonObject {
  return isJsonObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value) as object | null);
}

function partOf(value: unknown, step: string | number): unknown {
  return typeof value === 'object' && value !== null ? getOwn(value as JsonObject, String(step)) : undefined;
}

function inside(place: Place, step: string | number): Place {
  const parts = Object.entries(place).map(([name, value]) => [name, partOf(value, step)]);
  return Object.fromEntries(parts) as Place;
}
