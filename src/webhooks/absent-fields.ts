import { getOwn, isJsonObject, type Json } from '../core/json/data.js';
import { formatFieldPath } from '../core/json/field-path.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import { visitParts } from '../schema/structural.js';

/** Whether a field is in every object that is read: it is required, or has a default. */
export function isPromised({ required, properties }: OpenApiSchema, name: string): boolean {
  return required?.includes(name) === true || getOwn(properties, name)?.default !== undefined;
}

/** The paths of the fields that an object lacks, though its read type promises them. */
export function absentFields(object: Json, root: OpenApiSchema): string[] {
  const absent: string[] = [];
  visitParts(object, root, (part, schema, path) => {
    if (!isJsonObject(part)) return;
    for (const name of Object.keys(schema.properties ?? {}))
      if (getOwn(part, name) === undefined && isPromised(schema, name)) absent.push(formatFieldPath([...path, name]));
  });
  return absent;
}
