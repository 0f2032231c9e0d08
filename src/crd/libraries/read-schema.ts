// Gets a structural schema from a library's, and notes all that the library does and the server would not.
import { messageOf } from '../../core/errors.js';
import { type Json, jsonEqual } from '../../core/json/data.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { SchemaNode } from '../../schema/schema-node.js';
import { applyFieldOptions } from '../field-options.js';
import { lostChange, Problems } from '../problems.js';
import { pathOfNode, schemaAt } from '../schema-path.js';
import type { StandardJsonSchema } from '../standard-schema.js';
import { Converter } from '../structural/convert.js';
import type { JsonSchema } from '../structural/json-schema.js';
import { anything, PRESERVE } from '../structural/keywords.js';
import { ARKTYPE_OPTIONS, noteOmissions } from './arktype.js';
import { probe } from './probe.js';
import { VALIBOT_OPTIONS } from './valibot.js';
import { ZOD_OPTIONS } from './zod.js';

/** By vendor, the options that make a library's converter tell what it leaves out. */
const HOOKS = new Map([
  ['zod', ZOD_OPTIONS],
  ['valibot', VALIBOT_OPTIONS],
  ['arktype', ARKTYPE_OPTIONS],
]);

/** `part` is `spec` or `status`. */
export function readSchema(library: StandardJsonSchema, part: string, problems: Problems): OpenApiSchema {
  const { vendor, jsonSchema } = library['~standard'];
  const libraryOptions = HOOKS.get(vendor);
  const ask = (): JsonSchema =>
    jsonSchema.input({ target: 'draft-2020-12', ...(libraryOptions && { libraryOptions }) }) as JsonSchema;
  let json: JsonSchema;
  try {
    json = ask();
  } catch (error) {
    problems.add([part], `${vendor} gives no JSON Schema for it: ${messageOf(error)}`);
    return { type: 'object', ...anything() };
  }
  const converter = new Converter(json, problems);
  const schema = converter.convertRoot([part]);
  refuseChangingDefaults(schema, new Converter(ask(), new Problems()).convertRoot([part]), part, problems);

  const known = problems.paths.length;
  if (vendor === 'arktype') noteOmissions((library as { json?: Json }).json, [part], problems);
  if (vendor !== 'zod' && vendor !== 'valibot') openEmptyObjects(schema);
  // Code that the hooks have found is not run on made-up values.
  if (!converter.hasMarkedLosses && problems.paths.length === known) probe(library, schema, [part], problems);
  for (const [path, options] of converter.embeds) {
    const field = schemaAt(schema, path.slice(1));
    if (typeof field === 'object') applyFieldOptions(field, options, path, problems);
  }
  return schema;
}

/** A default that a function computes, such as a random id, would be fixed in the CRD. Two conversions show it. */
function refuseChangingDefaults(first: OpenApiSchema, second: OpenApiSchema, part: string, problems: Problems): void {
  new SchemaNode(first).walk((node) => {
    if (node.schema.default === undefined) return;
    const again = schemaAt(second, pathOfNode(node));
    if (typeof again === 'object' && !jsonEqual(node.schema.default, again.default))
      problems.lose(
        [part, ...pathOfNode(node)],
        lostChange('a default that differs each time', 'set the field in a mutating webhook'),
      );
  });
}

/** An object with no fields, such as ArkType's `object`, means any object. Zod and Valibot strip it bare, as the server does. */
function openEmptyObjects(root: OpenApiSchema): void {
  new SchemaNode(root).walk(({ schema }) => {
    if (schema.type === 'object' && !schema.properties && !schema.additionalProperties) schema[PRESERVE] = true;
  });
}
