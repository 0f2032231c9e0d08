import { compareBytewise, isJsonObject } from '../core/json/data.js';
import { type OpenApiSchema, referenceOf } from '../schema/open-api.js';
import type { KindSchema } from './kind-schema.js';
import type { Module } from './module.js';
import { pascalCase, propertyKey, quoted } from './names.js';
import { interfacesOf, type Occurrence } from './shapes.js';
import { ANY_FIELDS, EMBEDDED_META, INT_OR_STRING, same, TIME, type TypePair } from './well-known.js';

/** The settings that all the types of one run share. */
export interface Style {
  int64: 'number' | 'union';
  /** With `closed`, an enum's type allows only the listed values. */
  enums: 'open' | 'closed';
  /** The lines of the doc comment for a schema. */
  comment(schema: OpenApiSchema, place: Place): string[];
  /** The type of a named schema, as `module` spells it. */
  resolve(reference: string, module: Module): TypePair;
}

/** Where a doc comment goes. */
export interface Place {
  /** Such as `apps/v1`. */
  module: string;
  /** The name of the read type that the comment, or its field, belongs to. */
  type: string;
  side: keyof TypePair;
  isField: boolean;
}

interface Field {
  name: string;
  type: TypePair;
  isAlwaysRead: boolean;
  isRequired: boolean;
  schema?: OpenApiSchema | undefined;
}

const OWN_FIELDS = ['apiVersion', 'kind', 'metadata'];
const each = ({ read, input }: TypePair, change: (type: string) => string): TypePair => ({
  read: change(read),
  input: change(input),
});

/** Turns schemas of one dialect into types, and declares the interfaces that those need in one module. */
export class TypeWriter {
  readonly #module: Module;
  readonly #dialect: KindSchema['dialect'];
  readonly #style: Style;

  constructor(module: Module, dialect: KindSchema['dialect'], style: Style) {
    this.#module = module;
    this.#dialect = dialect;
    this.#style = style;
  }

  /** Declares a kind's two types, and its value. */
  declareKind({ apiVersion, kind, schema }: KindSchema, names: TypePair): void {
    const own = [
      same(quoted(apiVersion)),
      same(quoted(kind)),
      { read: 'keelson.ObjectMeta', input: 'keelson.ObjectMetaInput' },
    ];
    const fields = [
      ...own.map((type, index) => ({ name: OWN_FIELDS[index]!, type, isAlwaysRead: true, isRequired: true })),
      ...this.#fieldsOf(schema, names.read, true),
    ];
    const both = `${names.read}, ${names.input}`;
    // A review, such as a TokenReview, is never stored, so its `metadata` is optional.
    const isReview = this.#dialect === 'go' && kind.endsWith('Review');
    const given = `Omit<${names.input}, 'apiVersion' | 'kind' | 'metadata'> & { metadata?: keelson.ObjectMetaInput }`;
    const value = [
      ...this.#comment(schema, names, 'read'),
      `export const ${names.read}: keelson.DefinedKind<${both}${isReview ? `, ${given}` : ''}> =`,
      `  /* @__PURE__ */ keelson.generatedKind(${quoted(apiVersion)}, ${quoted(kind)});`,
    ];
    const interfaces = interfacesOf(this.#occurrence(schema, names, fields, [`keelson.Typed<${both}>`]));
    this.#module.declare(names.read, `${interfaces}\n\n${value.join('\n')}`);
  }

  declareObject(schema: OpenApiSchema, names: TypePair): void {
    this.#module.declare(names.read, interfacesOf(this.#objectOf(schema, names)));
  }

  #objectOf(schema: OpenApiSchema, names: TypePair): Occurrence {
    const isEmbedded = schema['x-kubernetes-embedded-resource'] === true;
    let fields = this.#fieldsOf(schema, names.read, isEmbedded);
    if (isEmbedded) {
      const own = OWN_FIELDS.map((name) => {
        const isMetadata = name === 'metadata';
        return {
          name,
          type: isMetadata ? EMBEDDED_META : same('string'),
          isAlwaysRead: !isMetadata,
          isRequired: !isMetadata,
        };
      });
      fields = [...own, ...fields];
    }
    return this.#occurrence(schema, names, fields, []);
  }

  /** The TypeScript type of a schema. If that needs an interface, it is declared under `name`. */
  typeOf(given: unknown, name: string): TypePair {
    const schema = (isJsonObject(given) ? given : {}) as OpenApiSchema;
    const type = this.#presentTypeOf(schema, name);
    return schema.nullable === true && type.read !== 'unknown' ? each(type, (text) => `${text} | null`) : type;
  }

  #presentTypeOf(schema: OpenApiSchema, name: string): TypePair {
    const reference = referenceOf(schema);
    if (reference !== undefined) return this.#style.resolve(reference, this.#module);
    const literals = this.#style.enums === 'closed' ? literalsOf(schema) : [];
    if (literals.length > 0) return same(literals.join(' | '));
    if (schema['x-kubernetes-int-or-string'] === true) return INT_OR_STRING;
    switch (schema.type ?? (hasFields(schema) ? 'object' : undefined)) {
      case 'string':
        return stringType(schema);
      case 'integer':
        if (schema.format === 'int32') return same('number');
        return { read: this.#style.int64 === 'union' ? 'number | bigint' : 'number', input: 'number | bigint' };
      case 'number':
        return same('number');
      case 'boolean':
        return same('boolean');
      case 'array':
        return each(this.typeOf(schema.items, name), (item) => (item.includes('|') ? `(${item})[]` : `${item}[]`));
      case 'object':
        return this.#objectType(schema, name);
      default:
        return same('unknown');
    }
  }

  #objectType(schema: OpenApiSchema, name: string): TypePair {
    if (hasFields(schema)) {
      const names = this.#module.claimPair(name);
      this.#module.shapes.add(this.#objectOf(schema, names));
      return names;
    }
    if (isJsonObject(schema.additionalProperties)) {
      const { read, input } = this.typeOf(schema.additionalProperties, name);
      return { read: `{ [key: string]: ${read} }`, input: `{ [key: string]: ${orUndefined(input)} }` };
    }
    return this.#isOpen(schema) || this.#dialect === 'go' ? ANY_FIELDS : same('{ [key: string]: never }');
  }

  #fieldsOf({ properties, required }: OpenApiSchema, owner: string, isKind: boolean): Field[] {
    const listed = new Set(Array.isArray(required) ? required : []);
    const entries = Object.entries(
      isJsonObject(properties) ? (properties as Record<string, OpenApiSchema | null>) : {},
    );
    return entries
      .filter(([name]) => !isKind || !OWN_FIELDS.includes(name))
      .sort(([a], [b]) => compareBytewise(a, b))
      .map(([name, schema]) => {
        const hasDefault = (schema?.default ?? null) !== null;
        // Go always writes a struct field, even an empty one. Only `spec` and a kind's `status` are typed as always
        // present, or code that builds a Container of the read type would have to give `resources` and the like.
        const isFilled =
          this.#dialect === 'go' ? hasDefault && (name === 'spec' || (isKind && name === 'status')) : hasDefault;
        return {
          name,
          type: this.typeOf(schema, owner + pascalCase(name)),
          isAlwaysRead: listed.has(name) || isFilled,
          isRequired: listed.has(name) && (this.#dialect === 'go' || !hasDefault),
          schema: schema ?? undefined,
        };
      });
  }

  #occurrence(schema: OpenApiSchema, names: TypePair, fields: Field[], bases: string[]): Occurrence {
    const all = this.#isOpen(schema) ? [...bases, ANY_FIELDS.read] : bases;
    const body = (side: keyof TypePair): string => {
      const lines = fields.flatMap((field) => [
        ...(field.schema === undefined ? [] : this.#comment(field.schema, names, side, true)),
        memberOf(field, side),
      ]);
      const heading = all.length === 0 ? ' {' : ` extends ${all.join(', ')} {`;
      return [heading, ...lines.map((line) => `  ${line}`), '}'].join('\n');
    };
    const comments = { read: this.#comment(schema, names, 'read'), input: this.#comment(schema, names, 'input') };
    return { names, comments, bodies: { read: body('read'), input: body('input') } };
  }

  #isOpen(schema: OpenApiSchema): boolean {
    const keepsUnknown =
      schema['x-kubernetes-preserve-unknown-fields'] === true || schema.additionalProperties === true;
    return keepsUnknown || this.#dialect === 'unpruned';
  }

  #comment(schema: OpenApiSchema, { read }: TypePair, side: keyof TypePair, isField = false): string[] {
    return this.#style.comment(schema, { module: this.#module.path, type: read, side, isField });
  }
}

export function hasFields(schema: OpenApiSchema): boolean {
  const hasProperties = isJsonObject(schema.properties) && Object.keys(schema.properties).length > 0;
  return hasProperties || schema['x-kubernetes-embedded-resource'] === true;
}

function stringType(schema: OpenApiSchema): TypePair {
  if (schema.format === 'date-time' || schema.format === 'datetime') return TIME;
  const words = (Array.isArray(schema.enum) ? schema.enum : []).filter((word) => typeof word === 'string');
  return same(words.length === 0 ? 'string' : `keelson.OpenEnum<${[...new Set(words)].map(quoted).join(' | ')}>`);
}

/** The values of an enum of scalars. A `null` among them is left to `nullable`, without which the server drops it. */
function literalsOf(schema: OpenApiSchema): string[] {
  const values = (Array.isArray(schema.enum) ? (schema.enum as unknown[]) : []).filter((value) => value !== null);
  if (!values.every((value) => ['string', 'number', 'boolean'].includes(typeof value))) return [];
  return [...new Set(values.map((value) => (typeof value === 'string' ? quoted(value) : JSON.stringify(value))))];
}

function memberOf({ name, type, isAlwaysRead, isRequired }: Field, side: keyof TypePair): string {
  if (side === 'read') return `${propertyKey(name)}${isAlwaysRead ? '' : '?'}: ${type.read};`;
  return isRequired ? `${propertyKey(name)}: ${type.input};` : `${propertyKey(name)}?: ${orUndefined(type.input)};`;
}

function orUndefined(type: string): string {
  return type === 'unknown' ? type : `${type} | undefined`;
}
