// Zod's JSON Schema leaves out refinements, transforms and flags without a word. Its `override` hook shows each schema's
// definition, and whatever is not on the lists here counts as lost, so that a new feature of Zod's is refused too.
import { type Loss, lostChange, lostCheck } from '../problems.js';
import { type JsonSchema, markLosses, RULE_KEYWORDS, VERBATIM_DEFAULT } from '../structural/json-schema.js';
import { lossesOfFlags } from '../structural/patterns.js';
import { FALLBACK, notJson, REFINEMENT, SECOND_SCHEMA, TRANSFORM } from './common-losses.js';

interface ZodSchema {
  _zod: { def: Definition; parent?: ZodSchema; innerType?: ZodSchema };
  meta?: () => Record<string, unknown> | undefined;
}

/** The definition of a schema or of a check. A string format is both. */
interface Definition {
  [field: string]: unknown;
  type?: string;
  check?: string;
  checks?: ZodSchema[];
  format?: string;
  pattern?: RegExp;
  fn?: (...values: unknown[]) => unknown;
  innerType?: ZodSchema;
  in?: ZodSchema;
  out?: ZodSchema;
  values?: unknown[];
}

const words = (text: string): ReadonlySet<string | undefined> => new Set(text.split(/\s+/));

const KEPT_TYPES =
  words(`string number boolean null any unknown never literal enum template_literal array tuple object record
  union intersection optional nonoptional nullable default prefault readonly lazy custom`);
const ANNOTATIONS = words('describe meta');
/** The checks that reach the JSON Schema of each type. On any other, such as `.optional()`, Zod leaves them out. */
const KEPT_CHECKS: Readonly<Record<string, ReadonlySet<string | undefined>>> = {
  number: words('greater_than less_than multiple_of number_format'),
  string: words('min_length max_length length_equals string_format'),
  array: words('min_length max_length length_equals'),
};
const SIMPLE_CHECKS = new Set(Object.values(KEPT_CHECKS).flatMap((checks) => [...checks]));
/** Zod tests these with code, of which its pattern is only an outline. */
const CODED_FORMATS = words('cidrv6 credit_card iban');

const OVERWRITE = lostChange(
  'a transform such as .trim(), since the server stores what was written',
  'refuse other values with a pattern, or change them in a mutating webhook',
);
/** The server quotes a pattern to whoever breaks it. Its `date-time` format checks the calendar, as most of Zod's does. */
const UTC_TIME = String.raw`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$`;

export const ZOD_OPTIONS: Record<string, unknown> = {
  unrepresentable: 'any',
  override({ zodSchema, jsonSchema }: { zodSchema: ZodSchema; jsonSchema: JsonSchema }): void {
    const { def } = zodSchema._zod;
    const checks = [...(def.check === undefined ? [] : [def]), ...(def.checks ?? []).map((check) => check._zod.def)];
    const ofType = lossesOfType(def);
    markLosses(jsonSchema, ofType.length > 0 ? ofType : checks.flatMap((check) => lossesOfCheck(check, def.type!)));
    for (const keyword of RULE_KEYWORDS)
      if (Array.isArray(jsonSchema[keyword]))
        jsonSchema[keyword] = [...new Set(rulesOf(zodSchema, keyword).concat(jsonSchema[keyword]))];
    if (def.type === 'default') jsonSchema[VERBATIM_DEFAULT] = true;
    if (def.type === 'prefault') delete jsonSchema[VERBATIM_DEFAULT];
    // A later check, such as `.regex()`, takes the place of the URL's format.
    if (checks.some(({ format }) => format === 'url')) jsonSchema.format = 'uri';
    // Zod's pattern lacks addresses such as ::ffff:10.0.0.1, which Zod and the server both accept.
    if (def.format === 'ipv6' && jsonSchema.pattern === def.pattern?.source) delete jsonSchema.pattern;
    const isUtcTime =
      def.format === 'datetime' && !def['offset'] && !def['local'] && (def['precision'] ?? null) === null;
    if (isUtcTime && jsonSchema.format === 'date-time' && jsonSchema.pattern === def.pattern?.source)
      jsonSchema.pattern = UTC_TIME;
  },
};

/** A later `.meta()` replaces the `rules` of an earlier one, and all must hold. Those inside `.nullable()` stay in its branch. */
function rulesOf(schema: ZodSchema | undefined, keyword: string): unknown[] {
  if (schema === undefined) return [];
  const { def, parent } = schema._zod;
  const inner = def.type === 'lazy' ? schema._zod.innerType : def.type === 'nullable' ? undefined : def.innerType;
  return rulesOf(parent ?? inner, keyword).concat(schema.meta?.()?.[keyword] ?? []);
}

function lossesOfType(def: Definition): Loss[] {
  if (def['coerce']) return [lostChange('a coercion', 'use the plain type')];
  if (def.type === 'catch') return [FALLBACK];
  if (def.type === 'pipe') {
    const transforms = def['transform'] || [def.in, def.out].some((side) => side?._zod.def.type === 'transform');
    return [transforms ? TRANSFORM : SECOND_SCHEMA];
  }
  if (def.type === 'transform') return [TRANSFORM];
  if (def.values?.some((value) => typeof value === 'bigint')) return [notJson('bigint')];
  return KEPT_TYPES.has(def.type) ? [] : [notJson(String(def.type))];
}

function lossesOfCheck(def: Definition, type: string): Loss[] {
  if (ANNOTATIONS.has(def.check)) return [];
  if (SIMPLE_CHECKS.has(def.check)) {
    if (KEPT_CHECKS[type]?.has(def.check) !== true)
      return [lostCheck(`the check ${def.check} on Zod's ${type}`, 'put it on a plain string, number or array')];
    if (def.check !== 'string_format') return [];
  }
  if (def.check === 'overwrite') return [OVERWRITE];
  // `z.custom<T>()` with no function only names a type.
  if (def.type === 'custom' && def.fn?.length === 0 && /^\(\)\s*=>\s*(?:true|!0)$/.test(String(def.fn))) return [];
  if (def.check !== 'string_format') return [REFINEMENT];
  if (def.format === 'url') {
    if (def['normalize']) return [TRANSFORM];
    return def['protocol'] || def['hostname']
      ? [lostCheck("a URL's protocol or host name", 'add a pattern to a plain URL, as in z.url().regex(/^https?:/)')]
      : [];
  }
  if (def.pattern === undefined || CODED_FORMATS.has(def.format))
    return [lostCheck(`the format "${def.format}"`, 'write it as a pattern')];
  return lossesOfFlags(def.pattern);
}
