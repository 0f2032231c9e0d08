// `apiVersion`, `kind` and `metadata`, in a custom object and in each `x-kubernetes-embedded-resource`. The server reads
// and validates them as its own types, whatever the schema says.
import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import { builtInSchemaNamed, OBJECT_META } from '../../schema/built-in.js';
import { decode } from '../../schema/decode.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { visitParts } from '../../schema/structural.js';
import { Field } from '../field.js';
import { atLeast, fields, required, type Rule, satisfies } from '../rules/combinators.js';
import { reportDecodingFault } from '../rules/decoding.js';
import { hasFormat, KIND, PATH_SEGMENT } from '../rules/formats.js';
import { objectMeta } from '../rules/metadata.js';
import type { Subject } from '../subject.js';

const TYPE_META = { apiVersion: { type: 'string' }, kind: { type: 'string' } };
const METADATA = { $ref: OBJECT_META };

const embeddedResource: Rule = fields({
  apiVersion: required(satisfies(({ text }) => /^[^/]*\/?[^/]*$/.test(text), 'is not an API version')),
  kind: required(hasFormat(KIND)),
  metadata: [objectMeta(PATH_SEGMENT, true), fields({ generation: atLeast(0) })],
});

/** The embedded resources of a value that is at `base` in the subject. */
export function embeddedResourcesIn(
  value: Json,
  schema: OpenApiSchema,
  base: FieldPath = [],
): { resource: JsonObject; path: FieldPath }[] {
  const found: { resource: JsonObject; path: FieldPath }[] = [];
  visitParts(value, schema, (part, own, path) => {
    if (own['x-kubernetes-embedded-resource'] && isJsonObject(part))
      found.push({ resource: part, path: [...base, ...path] });
  });
  return found;
}

/**
 * Reports what the server cannot read in a resource's three fields, and replaces its `metadata` by what the server keeps
 * of it. Unknown fields are reported only if `isStrict`.
 */
export function decodeResourceFields(subject: Subject, resource: JsonObject, path: FieldPath, isStrict: boolean): void {
  const { apiVersion = null, kind = null, metadata } = resource;
  const schema = { type: 'object', properties: { ...TYPE_META, metadata: METADATA } };
  const { decoded, faults } = decode({ apiVersion, kind, metadata: metadata ?? null }, schema, builtInSchemaNamed);
  for (const fault of faults)
    if (isStrict || 'expected' in fault) reportDecodingFault(subject, { ...fault, path: [...path, ...fault.path] });
  if (metadata === undefined) return;
  const kept = Object.entries(((decoded as JsonObject)['metadata'] ?? {}) as JsonObject);
  resource['metadata'] = Object.fromEntries(kept.filter(([, value]) => !isOmitted(value)));
}

/** Go's `omitempty`. */
function isOmitted(value: Json): boolean {
  return value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
}

export function checkEmbeddedResource(subject: Subject, resource: JsonObject, path: FieldPath): void {
  embeddedResource(Field.placedAt(subject, path, resource));
}
