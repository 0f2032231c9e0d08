// Turns a library's JSON Schema into a structural schema. Where a CRD cannot say the same, the result allows more, and
// the difference is noted as a loss.
import { type Json, jsonEqual } from '../../core/json/data.js';
import { unescapePointerToken, valueAt } from '../../core/json/field-path.js';
import { didYouMean } from '../../core/suggest.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { applyDefaults } from '../../schema/structural.js';
import { applyFieldOptions, FIELD_OPTIONS } from '../field-options.js';
import type { FieldOptions } from '../options.js';
import { DefinitionError, type Loss, lostChange, lostCheck, type Problems } from '../problems.js';
import { EACH, type SchemaPath } from '../schema-path.js';
import { checkDefault } from '../server-rules.js';
import {
  branchesOf,
  conjoin,
  isAnyJson,
  type JsonSchema,
  LOSSES,
  splitByType,
  VERBATIM_DEFAULT,
} from './json-schema.js';
import { anything, areAlike, isEmpty, pick, PRESERVE, restricted, valuesOf } from './keywords.js';
import { numberSchema, stringSchema } from './scalars.js';
import { intersectionOf, lossesInside, unionOf, unknownInPlaceOf } from './unions.js';

/** A CRD has no `$ref`, so a few shared schemas can expand without measure. etcd would store no CRD of this size. */
const MAX_SCHEMAS = 50_000;

const words = (text: string): string[] => text.split(/\s+/);

const CONVERTED = new Set(
  words(`type const enum format pattern contentEncoding minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum
  multipleOf items prefixItems minItems maxItems uniqueItems properties additionalProperties patternProperties propertyNames
  required minProperties maxProperties allOf anyOf oneOf not`),
);
const INEXPRESSIBLE = words(`if then else contains minContains maxContains dependentRequired dependentSchemas
  unevaluatedItems unevaluatedProperties contentMediaType contentSchema $dynamicRef`);
/** These say nothing about which values are valid. */
const ANNOTATIONS = words(
  '$schema $id $anchor $comment $defs definitions id default title example examples deprecated readOnly writeOnly',
);
const EXTENSIONS = words('validations list-type list-map-keys map-type preserve-unknown-fields embedded-resource').map(
  (name) => `x-kubernetes-${name}`,
);
const METADATA = [...FIELD_OPTIONS, ...EXTENSIONS, ...ANNOTATIONS];

export class Converter {
  /** The `embed` options of the metadata. The caller applies them, since the library knows nothing of their schemas. */
  readonly embeds: [SchemaPath, FieldOptions][] = [];
  /** Whether a library's hooks have marked any loss. */
  hasMarkedLosses = false;
  readonly #root: JsonSchema;
  readonly #problems: Problems;
  /** The `$ref`s that are being followed, and whether each has been met again inside itself. */
  readonly #open = new Map<string, boolean>();
  #count = 0;

  constructor(root: JsonSchema, problems: Problems) {
    this.#root = root;
    this.#problems = problems;
  }

  convertRoot(path: SchemaPath): OpenApiSchema {
    return this.#field({ $ref: '#' }, path);
  }

  /** The finished schema of a field, an item or a map's value. */
  #field(json: JsonSchema | boolean, path: SchemaPath): OpenApiSchema {
    const schema = this.#convert(json, path);
    if (schema.type === 'null')
      return this.#unknown([], path, lostCheck('a value that is always null', 'leave the field out'));
    if (!schema.nullable || schema.enum === undefined) return schema;
    // The server holds null to an `enum`, and refuses it even if it is listed. It does not hold null to a junctor.
    const { enum: choices, ...rest } = schema;
    return { ...rest, allOf: [...(rest.allOf ?? []), { enum: choices }] };
  }

  /** An item or a map's value is never absent, so its default has no effect in the library. */
  #each(json: JsonSchema | boolean, path: SchemaPath): OpenApiSchema {
    return pick(this.#field(json, [...path, EACH]), (keyword) => keyword !== 'default');
  }

  #convert(given: JsonSchema | boolean, path: SchemaPath): OpenApiSchema {
    if (++this.#count > MAX_SCHEMAS)
      throw new DefinitionError('the CRD', [
        { path: path[0]!, message: `expands to more than ${MAX_SCHEMAS} schemas` },
      ]);
    const json = given === true ? {} : given === false ? { not: {} } : given;
    this.#noteMarkedLosses(json, path);
    if (json.$ref !== undefined) return this.#follow(json, path);
    const schema = this.#structure(
      pick(json, (keyword) => CONVERTED.has(keyword)),
      path,
    );
    return this.#annotate(schema, json, path);
  }

  #noteMarkedLosses({ [LOSSES]: losses = [] }: JsonSchema, path: SchemaPath): void {
    this.hasMarkedLosses ||= losses.length > 0;
    for (const loss of losses) this.#problems.lose(path, loss);
  }

  #follow({ $ref, ...beside }: JsonSchema, path: SchemaPath): OpenApiSchema {
    const ref = $ref!;
    const steps = ref.split('/').slice(1).map(unescapePointerToken);
    const target = ref.startsWith('#') ? (valueAt(this.#root, steps) as JsonSchema | undefined) : undefined;
    if (target === undefined || this.#open.has(ref)) {
      if (target !== undefined) this.#open.set(ref, true);
      const loss = target
        ? lostCheck('recursion', 'write out a fixed number of levels')
        : lostCheck(`the reference ${ref}`, 'write its schema here');
      return this.#annotate(this.#unknown([], path, loss), beside, path);
    }
    this.#noteMarkedLosses(target, path);
    if (isAnyJson(target, ref)) return this.#annotate(anything(), { ...target, ...beside }, path);
    this.#open.set(ref, false);
    const schema = this.#convert({ ...target, ...beside }, path);
    if (this.#open.get(ref)) for (const loss of lossesInside(schema)) this.#problems.lose(path, loss);
    this.#open.delete(ref);
    return schema;
  }

  /** `json` has only the keywords that decide which values are valid. */
  #structure(json: JsonSchema, path: SchemaPath): OpenApiSchema {
    const lose = (loss: Loss, ...field: string[]): void => this.#problems.lose([...path, ...field], loss);
    const junctor = json.anyOf ? 'anyOf' : json.oneOf && 'oneOf';
    if (junctor !== undefined) {
      const shared = pick(json, (keyword) => keyword !== junctor);
      const branches = branchesOf(json, junctor).map((branch) => this.#convert(conjoin(shared, branch), path));
      return unionOf(branches, junctor, lose);
    }
    const byType = splitByType(json);
    if (byType.length > 1)
      return unionOf(
        byType.map((each) => this.#structure(each, path)),
        'anyOf',
        lose,
      );
    const [own = { not: {} }] = byType;
    const { allOf = [], not, type } = own;
    const parts = allOf.map((part) => this.#convert({ ...(type && { type }), ...part }, path));
    if (type !== undefined || parts.length === 0) parts.unshift(this.#ofOneType(own, path));
    const schema = parts.reduce((one, other) => intersectionOf(one, other, lose));
    if (not === undefined) return schema;
    const banned = not.enum ?? (not.const === undefined ? undefined : [not.const]);
    if (banned !== undefined && (type === 'string' || type === 'integer'))
      return restricted(schema, { not: valuesOf(this.#structure({ type, enum: banned }, path)) });
    lose(isEmpty(not) ? lostCheck('a field that allows no value', 'leave the field out') : lostCheck('this negation'));
    return schema;
  }

  #ofOneType(json: JsonSchema, path: SchemaPath): OpenApiSchema {
    const lose = (loss: Loss): void => this.#problems.lose(path, loss);
    if (json.enum && (json.type === 'object' || json.type === 'array'))
      lose(lostCheck('a constant that is not a scalar'));
    switch (json.type) {
      case 'string':
        return stringSchema(json, lose);
      case 'number':
      case 'integer':
        return numberSchema(json, lose);
      case 'boolean':
        return { type: 'boolean', ...(json.enum?.length === 1 && { enum: json.enum }) };
      case 'null':
        return { type: 'null' };
      case 'array':
        return { type: 'array', ...pick(json, (keyword) => /^m..Items$/.test(keyword)), ...this.#items(json, path) };
      case 'object':
        return {
          type: 'object',
          ...pick(json, (keyword) => /^m..Properties$/.test(keyword)),
          ...this.#fields(json, path),
        };
      default:
        if (Object.keys(json).some((keyword) => keyword !== 'not'))
          lose(lostCheck('a restriction on a value of no type', 'give the field a type'));
        return anything();
    }
  }

  #items({ prefixItems = [], items = true, uniqueItems, maxItems }: JsonSchema, path: SchemaPath): OpenApiSchema {
    const isClosed = prefixItems.length > 0 && (items === false || maxItems === prefixItems.length);
    const parts = [...prefixItems, ...(isClosed ? [] : [items])].map((part) => this.#each(part, path));
    const each = areAlike(parts)
      ? parts[0]!
      : this.#unknown(parts, path, lostCheck('a tuple', 'use an object with named fields'));
    const isSet = uniqueItems === true && !each.nullable && each.type !== 'object' && each.type !== 'array';
    if (uniqueItems === true && !isSet)
      this.#problems.lose(path, lostCheck('unique items that are not scalars', 'name their keys in listKeys'));
    return {
      items: each,
      ...(isClosed && { maxItems: prefixItems.length }),
      ...(isSet && { 'x-kubernetes-list-type': 'set' }),
    };
  }

  #fields(json: JsonSchema, path: SchemaPath): OpenApiSchema {
    const { propertyNames = {}, additionalProperties: others, required = [] } = json;
    const own = Object.entries(json.properties ?? {}).map(
      ([name, part]) => [name, this.#field(part, [...path, name])] as const,
    );
    // The server prunes the fields that a schema lacks, so a strict object needs no keyword.
    let rest = others === undefined || others === false ? undefined : this.#each(others, path);
    const keys = this.#convert({ type: 'string', ...propertyNames }, path);
    if (keys.enum !== undefined && rest !== undefined && own.length === 0) {
      for (const name of keys.enum as string[]) own.push([name, this.#field(others!, [...path, name])]);
      if (own[0]![1].default !== undefined)
        this.#problems.lose(path, lostChange('a default for the values of a record with fixed keys', 'use an object'));
      rest = undefined;
    } else if (!isEmpty(valuesOf(keys)) || json['patternProperties'] !== undefined) {
      this.#problems.lose(
        path,
        lostCheck(
          "a restriction on a map's keys",
          'write it as a CEL rule in "rules", such as self.all(key, size(key) < 64)',
        ),
      );
      if (json['patternProperties'] !== undefined) rest = anything();
    }
    if (rest !== undefined && own.length > 0 && !areAlike([rest, anything()]))
      rest = this.#unknown(
        [rest],
        path,
        lostCheck('named fields beside a type for all others', 'move the others into a map of their own'),
      );
    const isOpen = rest !== undefined && areAlike([rest, anything()]) && json.properties !== undefined;
    return {
      ...(own.length > 0 && { properties: Object.fromEntries(own) }),
      ...(required.length > 0 && { required }),
      ...(isOpen ? { [PRESERVE]: true } : rest && { additionalProperties: rest }),
    };
  }

  #unknown(parts: readonly OpenApiSchema[], path: SchemaPath, loss: Loss): OpenApiSchema {
    return unknownInPlaceOf(parts, (each) => this.#problems.lose(path, each), loss);
  }

  /** Adds a schema's default and its metadata. */
  #annotate(schema: OpenApiSchema, json: JsonSchema, path: SchemaPath): OpenApiSchema {
    for (const keyword of Object.keys(json)) {
      const isForeign = keyword.startsWith('x-') && !keyword.startsWith('x-kubernetes-');
      if (INEXPRESSIBLE.includes(keyword)) this.#problems.lose(path, lostCheck(`the keyword "${keyword}"`));
      else if (!CONVERTED.has(keyword) && !METADATA.includes(keyword) && !isForeign)
        this.#problems.add(path, `the metadata "${keyword}" means nothing in a CRD${adviceFor(keyword)}`);
    }
    const { 'x-kubernetes-validations': rules, ...extensions } = pick(json, (keyword) => EXTENSIONS.includes(keyword));
    const { embed, ...options } = pick(json, (keyword) =>
      (FIELD_OPTIONS as string[]).includes(keyword),
    ) as FieldOptions;
    Object.assign(schema, extensions);
    for (const each of [{ rules } as FieldOptions, options]) applyFieldOptions(schema, each, path, this.#problems);
    if (embed !== undefined) this.embeds.push([path, { embed }]);
    if (json.default !== undefined) this.#setDefault(schema, json.default, json[VERBATIM_DEFAULT] === true, path);
    return schema;
  }

  /** The server judges a default without the defaults inside it, so those are written in. */
  #setDefault(schema: OpenApiSchema, value: Json, isVerbatim: boolean, path: SchemaPath): void {
    if (value === null) return this.#problems.lose(path, lostChange('a default of null', 'make the field optional'));
    schema.default = structuredClone(value);
    applyDefaults(schema.default, schema);
    // A loss inside the field may be all that is wrong with its default.
    if (!this.#problems.hasAnyWithin(path)) checkDefault(schema, path, this.#problems);
    if (isVerbatim && !jsonEqual(schema.default, value))
      this.#problems.lose(
        path,
        lostChange(
          'a default that skips the defaults inside it, since the server fills those in',
          'use .prefault(), or write the whole value',
        ),
      );
  }
}

function adviceFor(keyword: string): string {
  if (keyword === 'x-kubernetes-int-or-string') return '; write a union of an integer and a string';
  return (
    didYouMean(keyword, METADATA) || (keyword.startsWith('x-') ? '' : '; start the name with x- to have it left out')
  );
}
