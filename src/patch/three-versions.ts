import { KeelsonError } from '../core/errors.js';
import { isJsonObject, type JsonObject } from '../core/json/data.js';
import { toJson } from '../core/json/to-json.js';

/** The three versions of an object that a client-side apply compares. */
export interface ThreeVersions {
  /** What was applied last time, if anything was. */
  original: object | undefined;
  /** What is to be applied now. */
  modified: object;
  /** What the server holds. */
  live: object;
}

export type Versions<Value> = Record<keyof ThreeVersions, Value>;

export function toThreeObjects({ original, modified, live }: ThreeVersions): Versions<JsonObject> {
  return {
    original: toObject(original ?? {}, 'original'),
    modified: toObject(modified, 'modified'),
    live: toObject(live, 'live'),
  };
}

function toObject(value: object, name: string): JsonObject {
  const data = toJson(value);
  if (!isJsonObject(data)) throw new KeelsonError(`the ${name} version of a patch must be a mapping`);
  return data;
}
