// Finds the fields that the server has refused, so that a failure names the line that set them.
import { type ApiError, isApiError } from '../../core/errors.js';
import { getOwn, isJsonObject, type Json } from '../../core/json/data.js';
import { type FieldPath, formatFieldPath, parseFieldPath } from '../../core/json/field-path.js';
import type { KubeObjectInput } from '../../core/object.js';
import { locateField } from '../../core/source.js';
import type { ApplyFailure } from '../outcome.js';

/** Strict decoding says `unknown field "spec.x"`, with the path in Go's quotes. */
const UNKNOWN_FIELD = /(?:unknown|duplicate) field "((?:[^"\\]|\\.)*)"/g;
/** A server-side apply says `.spec.x: field not declared in schema`, and names items by their keys. */
const TYPED_PATCH_FAULT =
  /(?<=\s)(\.(?:[^\s[]|\[[^\]]*\])+): (?:field not declared|expected|duplicate entries|element \d)/g;
const CANNOT_DECODE =
  /cannot unmarshal|cannot convert|unrecognized type|quantities must match|unable to parse quantity/;
const QUOTED_VALUE = /^(?:Invalid|Unsupported|Duplicate) value: "((?:[^"\\]|\\.)*)"/;

/** Adds `fields` to a failure whose error is about fields, and moves its `source` to the first of them. */
export async function withRefusedFields(failure: ApplyFailure): Promise<ApplyFailure> {
  const { object, error, source } = failure;
  const paths = isApiError(error) ? await refusedPaths(object, error) : [];
  const byText = new Map(paths.map((path) => [formatFieldPath(path), path]));
  const fields = Array.from(byText, ([text, path]) => ({ path: text, source: source && locateField(source, path) }));
  return fields.length === 0 ? failure : { ...failure, source: fields[0]!.source, fields };
}

async function refusedPaths(object: KubeObjectInput, { message, status }: ApiError): Promise<FieldPath[]> {
  const data = object as Json;
  const named = [...message.matchAll(UNKNOWN_FIELD), ...message.matchAll(TYPED_PATCH_FAULT)];
  if (named.length > 0) return named.map(([, path]) => pathOf(path!));
  if (CANNOT_DECODE.test(message)) {
    const [{ builtInSchemaNamed, builtInSchemaOf }, { decodingFaults }] = await Promise.all([
      import('../../schema/built-in.js'),
      import('../../schema/decoding-faults.js'),
    ]);
    const faults = [...decodingFaults(data, builtInSchemaOf(object) ?? {}, builtInSchemaNamed)];
    if (faults.length > 0) return faults;
  }
  return (status.details?.causes ?? [])
    .filter(({ field }) => field && field !== 'patch' && field !== '<nil>')
    .map(({ field, message: cause = '' }) => narrowed(data, pathOf(field!), QUOTED_VALUE.exec(cause)?.[1]));
}

function pathOf(text: string): FieldPath {
  // The server leaves `metadata` out of the paths of a Pod template's labels and annotations.
  const steps = parseFieldPath(text.replace(/(?<=template\.)(?=labels|annotations)/, 'metadata.'));
  return steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}

/** For a bad label or request, the server names the whole mapping and quotes the key or the value. This finds its entry. */
function narrowed(data: Json, path: FieldPath, quoted: string | undefined): FieldPath {
  const field = path.reduce<Json | undefined>(
    (parent, step) =>
      Array.isArray(parent) ? parent[Number(step)] : isJsonObject(parent) ? getOwn(parent, String(step)) : undefined,
    data,
  );
  if (quoted === undefined || typeof field !== 'object' || field === null) return path;
  const entry = Object.entries(field).find(
    ([key, value]) => key === quoted || (typeof value !== 'object' && String(value) === quoted),
  );
  return entry === undefined ? path : [...path, Array.isArray(field) ? Number(entry[0]) : entry[0]];
}
