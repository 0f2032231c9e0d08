// ArkType calls `fallback` for what JSON Schema cannot express. It says nothing of morphs and drops most metadata,
// but both show in a type's `json`.
import { isJsonObject, type Json } from '../../core/json/data.js';
import { valueAt } from '../../core/json/field-path.js';
import { FIELD_OPTIONS } from '../field-options.js';
import { type Loss, lostCheck, type Problems } from '../problems.js';
import { EACH, type SchemaPath } from '../schema-path.js';
import { type JsonSchema, markLosses } from '../structural/json-schema.js';
import { lossesOfFlags } from '../structural/patterns.js';
import { notJson, REFINEMENT, TRANSFORM } from './common-losses.js';

interface Fallback {
  code: string;
  base: JsonSchema;
  domain?: string;
  pattern?: string;
  flags?: string;
}

export const ARKTYPE_OPTIONS: Record<string, unknown> = {
  fallback(context: Fallback): JsonSchema {
    const { base, pattern } = context;
    const withPattern = pattern === undefined ? base : { ...base, allOf: [...(base.allOf ?? []), { pattern }] };
    return markLosses({ ...withPattern }, lossesOf(context));
  },
};

function lossesOf({ code, domain = code === 'proto' ? 'of a class' : code, pattern, flags = '' }: Fallback): Loss[] {
  if (pattern !== undefined) return lossesOfFlags({ source: pattern, flags });
  if (code === 'predicate') return [REFINEMENT];
  // `noteOmissions` reports this, in the versions that call the fallback for it too.
  if (code === 'morph') return [];
  return /^(?:date|domain|proto|unit|defaultValue|symbolKey)$/.test(code)
    ? [notJson(domain)]
    : [lostCheck(`ArkType's ${code}`)];
}

/** Notes each morph, and each field option in metadata. `json` is a type's own description of itself, or a part of that. */
export function noteOmissions(json: Json | undefined, path: SchemaPath, problems: Problems): void {
  if (Array.isArray(json)) for (const part of json) noteOmissions(part, path, problems);
  if (!isJsonObject(json)) return;
  if ('morphs' in json) return problems.lose(path, TRANSFORM);
  const here = typeof json['key'] === 'string' ? [...path, json['key']] : path;
  for (const option of FIELD_OPTIONS)
    if (option !== 'description' && valueAt(json, ['meta', option]) !== undefined)
      problems.add(here, `ArkType leaves the metadata "${option}" out of its JSON Schema; give it in "fields"`);
  for (const [name, part] of Object.entries(json))
    if (name !== 'meta' && name !== 'default')
      noteOmissions(part, name === 'sequence' || name === 'index' ? [...here, EACH] : here, problems);
}
