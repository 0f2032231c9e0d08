// Turns an object's JSON into CEL values by its schema, as the server's `UnstructuredToVal` does.
import type { CelValue } from '@bufbuild/cel';

import { lenientDurationNanos } from '../../core/formats/strfmt.js';
import { getOwn, isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import type { CelContext } from '../context.js';
import { durationOf, parseTimestamp } from './time.js';
import { listOf, mappingOf, unreadable } from './values.js';

const TEXT: OpenApiSchema = { type: 'string' };

/** What rules see of every resource, whatever its schema says. */
const RESOURCE_PROPERTIES: Record<string, OpenApiSchema> = {
  apiVersion: TEXT,
  kind: TEXT,
  metadata: { type: 'object', properties: { name: TEXT, generateName: TEXT } },
};

/** The formats that give a string another type. `read` gives `undefined` for text that the server cannot read. */
export const TYPED_FORMATS: ReadonlyMap<string | undefined, TypedFormat> = new Map<string, TypedFormat>([
  ['byte', { type: 'bytes', read: readBytes }],
  ['date', { type: 'timestamp', read: (text) => parseTimestamp(`${text}T00:00:00Z`) }],
  ['date-time', { type: 'timestamp', read: parseTimestamp }],
  ['duration', { type: 'duration', read: (text) => durationOf(lenientDurationNanos(text)) }],
]);

interface TypedFormat {
  type: string;
  read: (text: string) => CelValue | undefined;
}

/** The schema of an object's property. To rules, the root of a custom object is an embedded resource too. */
export function schemaOfProperty(object: OpenApiSchema, name: string): OpenApiSchema | undefined {
  const own = getOwn(object.properties, name);
  if (!object['x-kubernetes-embedded-resource']) return own;
  const { apiVersion, kind, metadata } = object.properties ?? {};
  const declared = [apiVersion, kind, metadata?.properties?.['name'], metadata?.properties?.['generateName']];
  return declared.every((each) => each?.type === 'string') ? own : (getOwn(RESOURCE_PROPERTIES, name) ?? own);
}

/** With no schema, a whole number is an int, any other number a double, and a string stays a string. */
export function valueOf(json: Json, schema: OpenApiSchema | undefined, context: CelContext): CelValue {
  if (json === null) return null;
  if (typeof json !== 'object') return scalarOf(json, schema);
  const known = context.converted.get(json);
  if (known !== undefined && known.schema === schema) return known.value;
  const value = isJsonObject(json)
    ? mappingFrom(json, schema?.type === 'object' ? schema : undefined, context)
    : listOf(
        json.map((item) => valueOf(item, schema?.items, context)),
        schema,
      );
  context.converted.set(json, { schema, value });
  return value;
}

function scalarOf(json: string | number | bigint | boolean, schema: OpenApiSchema | undefined): CelValue {
  if (typeof json === 'boolean') return json;
  if (typeof json === 'string') {
    const format = schema?.type === 'string' ? TYPED_FORMATS.get(schema.format) : undefined;
    return format === undefined ? json : (format.read(json) ?? unreadable(`of the format ${schema!.format}`));
  }
  const isInt = (typeof json === 'bigint' || Number.isInteger(json)) && json >= -(2n ** 63n) && json < 2n ** 63n;
  return isInt && schema?.type !== 'number' ? BigInt(json) : Number(json);
}

function mappingFrom(json: JsonObject, schema: OpenApiSchema | undefined, context: CelContext): CelValue {
  const ofEntries = typeof schema?.additionalProperties === 'object' ? schema.additionalProperties : undefined;
  const entries = new Map<string, CelValue>();
  for (const [name, part] of Object.entries(json))
    entries.set(name, valueOf(part, ofEntries ?? (schema && schemaOfProperty(schema, name)), context));
  const form = schema === undefined ? 'schemaless' : ofEntries === undefined ? 'object' : 'map';
  return mappingOf(entries, { form, schema });
}

/** The server validates the format `byte` with base64's standard alphabet, but decodes it with the one for URLs. */
function readBytes(text: string): Uint8Array | undefined {
  const plain = text.replace(/[\r\n]/g, '');
  if (plain.length % 4 !== 0 || !/^[\w-]*={0,2}$/.test(plain)) return undefined;
  return Uint8Array.from(atob(plain.replaceAll('-', '+').replaceAll('_', '/')), (each) => each.charCodeAt(0));
}
