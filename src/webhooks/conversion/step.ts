// Takes one object through one `up` or `down`.
import { KeelsonError, messageOf } from '../../core/errors.js';
import { getOwn, isJsonObject, type Json, type JsonObject, setOwn } from '../../core/json/data.js';
import { formatFieldPath } from '../../core/json/field-path.js';
import { toJson } from '../../core/json/to-json.js';
import { didYouMean } from '../../core/suggest.js';
import { definedSchemaOf } from '../../schema/defined-schema.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { prune, schemaOfField, visitParts } from '../../schema/structural.js';
import { absentFields, isPromised } from '../absent-fields.js';
import type { Step } from './chains.js';
import { convertPartial } from './partial.js';

export async function afterStep(sent: JsonObject, step: Step, signal: AbortSignal): Promise<JsonObject> {
  const [from, to] = [step.from, step.to].map((kind) => definedSchemaOf(kind)?.root);
  if (from !== undefined) replaceNulls(sent, from);
  const unknownBefore = from === undefined ? [] : prune(sent, from, true).unknownFields;
  const result = toJson(await fieldsOf(sent, step, { from, to }, signal)) as JsonObject;
  if (to === undefined) return result;
  // A field that neither schema has is from a newer CRD than this program's, as during a rollout.
  const newer = new Set(unknownBefore.map(({ path }) => formatFieldPath(path)));
  const lost = prune(result, to, true).unknownFields.find(
    ({ path, value }) => !isNothing(value) && !newer.has(formatFieldPath(path)),
  );
  if (lost === undefined) return result;
  const hint = didYouMean(String(lost.path.at(-1)), lost.knownFields);
  const kept = lost.path[0] === 'status' ? '; a status is kept unless the hook gives one' : '';
  throw new KeelsonError(`${formatFieldPath(lost.path)} would be lost, since that version lacks it${hint || kept}`);
}

/** A server-side apply leaves `null` for a mapping or a list that is empty, which the read type does not allow. */
function replaceNulls(object: JsonObject, root: OpenApiSchema): void {
  visitParts(object, root, (part, schema) => {
    if (!isJsonObject(part)) return;
    for (const [name, value] of Object.entries(part)) {
      const field = value === null ? schemaOfField(schema, name) : undefined;
      if (field === undefined || field.nullable) continue;
      const empty = field.type === 'object' ? {} : field.type === 'array' ? [] : undefined;
      if (empty !== undefined && (isPromised(schema, name) || !getOwn(schema.properties, name)))
        setOwn(part, name, empty);
      else delete part[name];
    }
  });
}

function isNothing(value: Json): boolean {
  return value === null || (isJsonObject(value) && Object.keys(value).length === 0);
}

async function fieldsOf(
  sent: JsonObject,
  step: Step,
  { from, to }: Record<'from' | 'to', OpenApiSchema | undefined>,
  signal: AbortSignal,
): Promise<object> {
  const convert = (object: JsonObject): Promise<object> => calling(step, object, signal);
  const absent = from === undefined ? [] : absentFields(sent, from);
  if (from === undefined && (sent['spec'] ?? null) === null) {
    // With no schema, only the hook's failure tells that the kind has a spec.
    const withEmptySpec = async (): Promise<object> => ({ ...(await convert({ ...sent, spec: {} })), spec: undefined });
    return convert(structuredClone(sent))
      .catch(withEmptySpec)
      .catch((cause: unknown) => Promise.reject(partialError(cause, ['spec'])));
  }
  if (from === undefined || absent.length === 0) return convert(sent);
  const lacksSpec = absent.includes('spec');
  try {
    return { ...(await convertPartial(sent, { from, to }, convert)), ...(lacksSpec && { spec: undefined }) };
  } catch (cause) {
    if (lacksSpec) return calling({ ...step, convert: () => ({}) }, sent, signal);
    throw partialError(cause, absent);
  }
}

function partialError(cause: unknown, absent: readonly string[]): Error {
  const lack = `the object lacks ${absent.slice(0, 5).join(', ')}, as the parts that a server-side apply converts may`;
  return new KeelsonError(`${messageOf(cause)}; ${lack}, so the hook must accept empty values there`, { cause });
}

/** Of the metadata, the API server lets a conversion change only the labels and the annotations. */
async function calling({ to, convert }: Step, object: JsonObject, signal: AbortSignal): Promise<object> {
  const fixed = { ...(object['metadata'] as JsonObject | undefined) };
  const given: JsonObject = { ...object, metadata: { name: '', ...fixed } };
  const fields = await convert(given as never, { signal });
  if (!isJsonObject(fields)) throw new KeelsonError('the hook must return the fields of the converted object');
  const { labels, annotations } = { ...(given['metadata'] as JsonObject), ...(fields['metadata'] as JsonObject) };
  const metadata = { ...fixed, labels, annotations };
  // A status that a hook does not mention would otherwise be erased by the next write in another version.
  return { status: given['status'], ...fields, apiVersion: to.apiVersion, kind: to.kind, metadata };
}
