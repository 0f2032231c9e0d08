// Validates a value by the OpenAPI keywords of a CRD's schema, as kube-openapi's validator does, with the server's
// validation ratcheting: an update may keep a value that the schema no longer allows.
import { isJsonObject, type Json, type JsonObject } from '../../core/json/data.js';
import { type FieldPath, formatFieldPath } from '../../core/json/field-path.js';
import { didYouMean } from '../../core/suggest.js';
import { shortened } from '../../core/text.js';
import { fitsInteger } from '../../schema/decode.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { schemaOfField } from '../../schema/structural.js';
import { adviceForType } from '../rules/type-advice.js';
import type { Subject } from '../subject.js';
import type { Correlation } from './correlation.js';
import { canonicalText } from './list-types.js';
import { isNumber, problemOfNumber } from './numbers.js';
import type { Patterns } from './patterns.js';
import { FORMATS_OF_DEFAULTS, stringFormatNamed } from './string-formats.js';

const MAX_LISTED_CHOICES = 12;
/** A search for the nearest choice reads them all, for each wrong value. */
const MAX_SEARCHED_CHOICES = 1000;
const LONGEST_EXCERPT = 200;
/** What the searches for patterns in one object may cost, in the units of CEL's costs. */
const PATTERN_BUDGET = 1_000_000;

export interface ValueFault {
  path: FieldPath;
  problem: string;
  /** The server evaluates no CEL rule after a wrong type or format, a missing field, or a breach of `enum` or a size. */
  blocksCel: boolean;
  isWrongType?: boolean;
}

interface ValueType {
  description: string;
  accepts: (value: Json) => boolean;
}

const TYPES = new Map<string | undefined, ValueType>([
  ['array', { description: 'a list', accepts: Array.isArray }],
  ['boolean', { description: 'true or false', accepts: (value) => typeof value === 'boolean' }],
  ['integer', { description: 'a 64-bit integer', accepts: (value) => fitsInteger(value, 64) }],
  ['number', { description: 'a number', accepts: isNumber }],
  ['object', { description: 'a mapping', accepts: isJsonObject }],
  ['string', { description: 'a string', accepts: (value) => typeof value === 'string' }],
]);

const INT_OR_STRING: ValueType = {
  description: 'an integer or a string',
  accepts: (value) => typeof value === 'string' || fitsInteger(value, 64),
};

const enums = new WeakMap<readonly unknown[], Set<string>>();

export class ValueValidator {
  readonly #subject: Subject;
  readonly #patterns: Pick<Patterns, 'matches'>;
  readonly #path: (string | number)[];
  readonly #isOfDefault: boolean;
  readonly #budget = { remaining: PATTERN_BUDGET };
  #faults: ValueFault[] = [];
  /** How many searches for a pattern were not made. Each counts as a match. */
  #skippedSearches = 0;

  /** `patterns` must have passed those of the schema. If the value is a default in a CRD, `pathOfDefault` is its place there. */
  constructor(subject: Subject, patterns: Pick<Patterns, 'matches'>, pathOfDefault?: FieldPath) {
    this.#subject = subject;
    this.#patterns = patterns;
    this.#path = [...(pathOfDefault ?? [])];
    this.#isOfDefault = pathOfDefault !== undefined;
  }

  /** Given the value's correlation with its older self, this leaves out the faults in parts that have not changed. */
  faultsOf(value: Json, schema: OpenApiSchema, correlation?: Correlation): ValueFault[] {
    const outer = this.#faults;
    const faults = (this.#faults = []);
    this.#validate(value, schema, correlation);
    this.#faults = outer;
    return faults;
  }

  #part(step: string | number, value: Json, schema: OpenApiSchema, parent: Correlation | undefined): void {
    const [before, correlation] = [this.#faults.length, parent?.at(step)];
    this.#path.push(step);
    this.#validate(value, schema, correlation);
    this.#path.pop();
    if (this.#faults.length > before && correlation?.isUnchanged) this.#faults.length = before;
  }

  #validate(value: Json, schema: OpenApiSchema, correlation: Correlation | undefined): void {
    const wrongType = this.#problemOfType(value, schema);
    if (wrongType !== undefined) {
      this.#refuseValue(value, schema, wrongType, true);
      this.#faults.at(-1)!.isWrongType = true;
      return;
    }
    if (schema.enum?.length) this.#enum(value, schema, schema.enum as Json[]);
    if (value === null) return;

    if (typeof value === 'string') this.#string(value, schema);
    else if (Array.isArray(value)) this.#list(value, schema, correlation);
    else if (typeof value === 'object') this.#mapping(value, schema, correlation);
    else if (typeof value !== 'boolean') {
      const problem = problemOfNumber(value, schema);
      if (problem !== undefined) this.#refuseValue(value, schema, problem, false);
    }
    this.#junctors(value, schema);
  }

  #problemOfType(value: Json, schema: OpenApiSchema): string | undefined {
    // For a default, the server overlooks `x-kubernetes-int-or-string`, and heeds even a format that it does not know.
    const type = schema['x-kubernetes-int-or-string'] && !this.#isOfDefault ? INT_OR_STRING : TYPES.get(schema.type);
    if (type?.accepts(value) || (value === null && (schema.nullable || type === undefined))) return undefined;
    const hasFormat = Boolean(schema.format && (this.#isOfDefault || stringFormatNamed(schema.format)));
    // With a format, the server lets any string or list through, unless the type is numeric.
    const isNumeric = type === INT_OR_STRING || schema.type === 'integer' || schema.type === 'number';
    if (hasFormat && !isNumeric && (typeof value === 'string' || Array.isArray(value))) return undefined;
    if (type === undefined) return hasFormat ? `is not a string, which the format ${schema.format} needs` : undefined;
    const problem = `is not ${type.description}`;
    if (schema.type === 'string' && typeof value !== 'object') {
      const [fault] = this.faultsOf(String(value), schema);
      if (fault !== undefined) return `${problem}, and quotes alone would not do: ${fault.problem}`;
    }
    return problem + adviceForType(this.#subject, this.#path, value, type.description);
  }

  #enum(value: Json, schema: OpenApiSchema, choices: readonly Json[]): void {
    if (!enums.has(choices)) enums.set(choices, new Set(choices.map(canonicalText)));
    // The server converts the value to each choice's Go type first, so 1.5 passes as 1, and 65 as "A". Null never passes.
    const isCodePoint = typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= 0x10ffff;
    const converted = isCodePoint ? String.fromCodePoint(value) : typeof value === 'number' ? Math.trunc(value) : value;
    if (value !== null && [value, converted].some((each) => enums.get(choices)!.has(canonicalText(each)))) return;
    const listed = choices.slice(0, MAX_LISTED_CHOICES);
    const more = choices.length > listed.length ? ` and ${choices.length - listed.length} more` : '';
    const words = choices.slice(0, MAX_SEARCHED_CHOICES).filter((choice) => typeof choice === 'string');
    const advice =
      typeof value === 'string' && !this.#subject.isSecret(this.#path, value) ? didYouMean(value, words) : '';
    this.#refuseValue(
      value,
      schema,
      `is not one of ${shortened(listed.map(canonicalText).join(', '), LONGEST_EXCERPT)}${more}${advice}`,
      true,
    );
  }

  #string(text: string, schema: OpenApiSchema): void {
    const { minLength, maxLength, pattern } = schema;
    const before = this.#faults.length;
    if (minLength !== undefined || maxLength !== undefined)
      this.#size(text.replace(/[\udc00-\udfff]/g, '').length, 'character', minLength, maxLength);
    if (pattern && this.#faults.length === before) this.#pattern(text, schema, pattern);
    const further = this.#isOfDefault && this.#subject.minorVersion >= 34 ? FORMATS_OF_DEFAULTS : undefined;
    const format = schema.format ? (stringFormatNamed(schema.format) ?? further?.get(schema.format)) : undefined;
    if (format?.accepts(text) === false) this.#refuseValue(text, schema, `is not ${format.description}`, true);
  }

  #pattern(text: string, schema: OpenApiSchema, pattern: string): void {
    const isMatch = this.#patterns.matches(pattern, text, this.#budget);
    const quoted = (): string => `the pattern ${shortened(pattern, LONGEST_EXCERPT)}`;
    if (isMatch === false) this.#refuseValue(text, schema, `does not match ${quoted()}`, false);
    if (isMatch === undefined && this.#skippedSearches++ === 0)
      this.#subject.report(
        'over-limit',
        [...this.#path],
        `was not held to ${quoted()}, since that takes more work than keelson's limit for one object`,
      );
  }

  #list(list: Json[], { items, minItems, maxItems }: OpenApiSchema, correlation: Correlation | undefined): void {
    this.#size(list.length, 'item', minItems, maxItems);
    if (items !== undefined) for (const [index, item] of list.entries()) this.#part(index, item, items, correlation);
  }

  #mapping(mapping: JsonObject, schema: OpenApiSchema, correlation: Correlation | undefined): void {
    const names = Object.keys(mapping);
    this.#size(names.length, 'field', schema.minProperties, schema.maxProperties);
    for (const name of schema.required ?? [])
      if (!Object.hasOwn(mapping, name)) this.#refuse('is required', true, name);
    for (const name of names) {
      const field = schemaOfField(schema, name);
      if (field !== undefined) this.#part(name, mapping[name]!, field, correlation);
      else if (schema.additionalProperties === false) this.#refuse('the schema allows no field here', false, name);
    }
  }

  #size(size: number, unit: string, least: number | bigint | undefined, most: number | bigint | undefined): void {
    const has = (): string => `has ${size} ${unit}${size === 1 ? '' : 's'}`;
    if (most !== undefined && size > most) this.#refuse(`${has()}, and may have ${most}`, true);
    else if (least !== undefined && size < least) this.#refuse(`${has()}, and needs ${least}`, false);
  }

  /** Ratcheting does not reach inside a junctor: it excuses one only if the junctor's whole value is unchanged. */
  #junctors(value: Json, schema: OpenApiSchema): void {
    for (const part of schema.allOf ?? []) this.#validate(value, part, undefined);
    const skippedBefore = this.#skippedSearches;
    const areMatchesSure = (): boolean => this.#skippedSearches === skippedBefore;
    if (schema.not !== undefined && this.faultsOf(value, schema.not).length === 0 && areMatchesSure())
      this.#refuseValue(value, schema, `matches what the schema forbids${describeRequired(schema.not)}`, false);
    for (const keyword of ['anyOf', 'oneOf'] as const) {
      const choices = schema[keyword];
      if (!choices?.length) continue;
      const failures = choices.flatMap((choice) => this.faultsOf(value, choice).slice(0, 1));
      const matches = choices.length - failures.length;
      if (matches === 0) {
        const blocksCel = failures.some((failure) => failure.blocksCel);
        this.#refuse(`matches none of the schemas under ${keyword}: ${this.#describe(failures)}`, blocksCel);
      } else if (matches > 1 && keyword === 'oneOf' && areMatchesSure()) {
        this.#refuse(`matches ${matches} of the schemas under oneOf, and may match only one`, false);
      }
    }
  }

  /** Each failure is cut short, since nested junctors would otherwise repeat one another's text. */
  #describe(failures: readonly ValueFault[]): string {
    const reasons = failures
      .slice(0, 4)
      .map(({ path, problem }) =>
        shortened(`${formatFieldPath(path.slice(this.#path.length))} ${problem}`.trim(), LONGEST_EXCERPT),
      );
    return [...new Set(reasons), ...(failures.length > 4 ? ['…'] : [])].join('; or ');
  }

  #refuseValue(value: Json, { format }: OpenApiSchema, problem: string, blocksCel: boolean): void {
    const quoted = format === 'password' ? 'this value' : this.#subject.quote(this.#path, value);
    this.#refuse(`${quoted} ${problem}`, blocksCel);
  }

  #refuse(problem: string, blocksCel: boolean, ...below: string[]): void {
    this.#faults.push({ path: [...this.#path, ...below], problem, blocksCel });
  }
}

function describeRequired({ required }: OpenApiSchema): string {
  return required?.length ? `: it has ${required.join(' and ')}` : ' with "not"';
}
