// Finds what any library's JSON Schema leaves out, by trial: the library is given values that the server would accept,
// and must accept them too, and make of them what the server would. A trial can show a difference, and never rule one out.
import { getOwn, isJsonObject, type Json, jsonEqual } from '../../core/json/data.js';
import type { FieldPath } from '../../core/json/field-path.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { applyDefaults } from '../../schema/structural.js';
import { lostChange, lostCheck, type Problems } from '../problems.js';
import { isWithin, type SchemaPath, schemaPathOf } from '../schema-path.js';
import { faultsOf } from '../server-rules.js';
import { pathOfIssue, type StandardJsonSchema, tryValidating } from '../standard-schema.js';

const TRIALS = 12;
const LONGEST_SAMPLE = 100;

const TEXTS = ['a', ' Two Words ', '', '1', 'shop.example', 'A'];
const NUMBERS = [1, 0, -3, 2.5, 1000, 8];
const OF_FORMAT: Readonly<Record<string, string>> = {
  uri: 'https://shop.example/a',
  email: 'team@shop.example',
  date: '2030-01-02',
  'date-time': '2030-01-02T03:04:05Z',
  uuid: '3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b',
};

export function probe(library: StandardJsonSchema, schema: OpenApiSchema, root: SchemaPath, problems: Problems): void {
  const overlaps = (one: FieldPath, other: FieldPath): boolean => isWithin(one, other) || isWithin(other, one);
  const placeOf = (path: FieldPath): SchemaPath => [...root, ...schemaPathOf(schema, path)];
  for (let trial = 0; trial < TRIALS; trial++) {
    const sample = sampleOf(schema, trial);
    const stored = structuredClone(sample);
    applyDefaults(stored, schema);
    // A sample is not always valid, since no text here may fit a pattern.
    const faults = faultsOf(stored, schema);
    const result = tryValidating(library, sample);
    if (result === undefined) continue;
    for (const issue of result.issues ?? []) {
      const [path, known] = [pathOfIssue(issue), problems.paths];
      if (faults.some((fault) => overlaps(fault.path, path)) || known.some((each) => overlaps(each, placeOf(path))))
        continue;
      problems.lose(placeOf(path), lostCheck(`a check that is not in the library's JSON Schema (${issue.message})`));
    }
    const changed = result.issues === undefined && faults.length === 0 && firstDifference(stored, result.value as Json);
    if (changed && !problems.paths.some((each) => overlaps(each, placeOf(changed))))
      problems.lose(
        placeOf(changed),
        lostChange("a transform or a default that is not as the library's JSON Schema says"),
      );
  }
}

/** The first half of the trials give every field. The others leave out each that has a default. */
function sampleOf(schema: OpenApiSchema, trial: number): Json {
  const turn = <Item>(items: readonly Item[]): Item | undefined => items[trial % items.length];
  const { type, items, additionalProperties } = schema;
  if (type === 'array') {
    const length = Math.min(Math.max(Number(schema.minItems ?? 0), trial % 3), Number(schema.maxItems ?? Infinity), 3);
    return Array.from({ length }, () => sampleOf(items!, trial));
  }
  if (type !== 'object') {
    const candidates = candidatesFor(schema);
    return turn(candidates.filter((each) => faultsOf(each, schema).length === 0)) ?? candidates[0]!;
  }
  if (typeof additionalProperties === 'object') return { key: sampleOf(additionalProperties, trial) };
  const branch = turn(schema.oneOf ?? []);
  const foreign = branch?.not?.anyOf?.flatMap(({ required = [] }) => required) ?? [];
  const fields = Object.entries(schema.properties ?? {})
    .filter(([name, field]) => !foreign.includes(name) && (trial < TRIALS / 2 || field.default === undefined))
    .map(([name, field]) => [name, sampleOf({ ...field, ...pickChoices(getOwn(branch?.properties, name)) }, trial)]);
  return Object.fromEntries(fields) as Json;
}

function pickChoices(schema: OpenApiSchema | undefined): OpenApiSchema {
  return schema?.enum === undefined ? {} : { enum: schema.enum };
}

function candidatesFor({
  type,
  enum: choices,
  format,
  minLength = 0,
  minimum = 0,
  maximum = 0,
}: OpenApiSchema): Json[] {
  if (choices !== undefined) return choices as Json[];
  if (type === 'boolean') return [true, false];
  if (type === 'integer' || type === 'number')
    return [...NUMBERS, ...[minimum, maximum].map(Number).filter((limit) => Math.abs(limit) < 2 ** 31)];
  if (format !== undefined) return [getOwn(OF_FORMAT, format) ?? ''];
  return [...TEXTS, 'a'.repeat(Math.min(Number(minLength), LONGEST_SAMPLE))];
}

function firstDifference(one: Json | undefined, other: Json | undefined): FieldPath | undefined {
  const areLists = Array.isArray(one) && Array.isArray(other);
  if (!areLists && !(isJsonObject(one) && isJsonObject(other))) return jsonEqual(one, other) ? undefined : [];
  const [ours, theirs] = [one, other] as Record<string, Json>[];
  for (const key of Object.keys({ ...ours, ...theirs })) {
    const below = firstDifference(getOwn(ours, key), getOwn(theirs, key));
    if (below !== undefined) return [key, ...below];
  }
  return undefined;
}
