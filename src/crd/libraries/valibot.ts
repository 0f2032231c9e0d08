// Valibot's converter throws for much that it cannot express, but names no field. Its hooks turn each case into a loss.
import { type Loss, lostChange, lostCheck } from '../problems.js';
import { IS_BEGUN, type JsonSchema, markLosses, RULE_KEYWORDS } from '../structural/json-schema.js';
import { lossesOfFlags } from '../structural/patterns.js';
import { FALLBACK, notJson, REFINEMENT, SECOND_SCHEMA, TRANSFORM } from './common-losses.js';

interface Converted {
  jsonSchema: JsonSchema;
  errors: string[] | undefined;
}

interface Action {
  kind: string;
  type: string;
  requirement?: unknown;
  metadata?: Record<string, unknown>;
}

/** These transformations change only the TypeScript type. */
const TYPE_ONLY = new Set(['brand', 'flavor', 'readonly']);

/** These schemas add to the JSON Schema of the one that they wrap. Any other that finds it begun is a pipe's second. */
const WRAPPERS = new Set(['optional', 'exact_optional', 'undefinedable']);

export const VALIBOT_OPTIONS: Record<string, unknown> = {
  // In its input mode, the converter stops before a transform, and so hides it from the hooks.
  typeMode: 'ignore',
  errorMode: 'ignore',
  overrideAction: ({ valibotAction, jsonSchema, errors }: Converted & { valibotAction: Action }): JsonSchema =>
    markLosses(jsonSchema, convertAction(valibotAction, jsonSchema, errors)),
  overrideSchema({
    valibotSchema: schema,
    jsonSchema,
    errors,
  }: Converted & { valibotSchema: { type: string; default?: unknown } }): JsonSchema {
    if (jsonSchema[IS_BEGUN] && !WRAPPERS.has(schema.type)) markLosses(jsonSchema, [SECOND_SCHEMA]);
    jsonSchema[IS_BEGUN] = true;
    if (schema.type === 'loose_object') jsonSchema.additionalProperties = true;
    if ('fallback' in schema) markLosses(jsonSchema, [FALLBACK]);
    if (schema.type.startsWith('null') && schema.default !== undefined)
      markLosses(jsonSchema, [lostChange('a default in the place of null', 'use optional()')]);
    // The converter objects to any key but a plain string, and converts it all the same.
    if (errors === undefined || schema.type === 'record') return jsonSchema;
    return markLosses(jsonSchema, [schema.type === 'custom' ? REFINEMENT : notJson(schema.type)]);
  },
};

/** Adds what the converter has left out of `json`, and gives what cannot be added. */
function convertAction(
  { kind, type, requirement, metadata }: Action,
  json: JsonSchema,
  errors: string[] | undefined,
): Loss[] {
  // A later `metadata()` replaces the `rules` of an earlier one, and all must hold.
  for (const keyword of RULE_KEYWORDS) {
    const [rules, soFar] = [metadata?.[keyword], `x-keelson-${keyword}`];
    if (Array.isArray(rules)) json[keyword] = json[soFar] = [json[soFar] ?? [], rules].flat();
  }
  if (kind === 'transformation') return TYPE_ONLY.has(type) ? [] : [TRANSFORM];
  if (!(requirement instanceof RegExp))
    return errors === undefined ? [] : [type.includes('check') ? REFINEMENT : lostCheck(`the action "${type}"`)];
  const losses = lossesOfFlags(requirement);
  // For these, the server's parser of the format stands in for a pattern that ignores case.
  if (losses.length > 0 && /^(?:(?:rfc_)?email|uuid|ipv6)$/.test(type)) return [];
  // Valibot's times have no seconds or no zone, which the formats that it gives them require.
  if (type === 'iso_date_time' || type === 'iso_time') delete json.format;
  if (json.pattern === undefined) json.pattern = requirement.source;
  else if (json.pattern !== requirement.source) json.allOf = [...(json.allOf ?? []), { pattern: requirement.source }];
  return losses;
}
