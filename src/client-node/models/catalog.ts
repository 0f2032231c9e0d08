import { getOwn } from '../../core/json/data.js';
import { type Field, parseRow, spelledOut } from './rows.js';

/** One field of a model. */
export interface Attribute {
  name: string;
  baseName: string;
  type: string;
  format: string;
}

/**
 * The class of a model. Instances store fields under the API's names, and a renamed field such as `_from` is an
 * accessor.
 */
export interface ModelClass<Fields> {
  new (): Fields;
  prototype: Fields;
  readonly discriminator: string | undefined;
  readonly mapping: Record<string, string> | undefined;
  readonly attributeTypeMap: Attribute[];
  getAttributeTypeMap(): Attribute[];
}

/** The base of every model's class. */
export class Model {
  declare static readonly row: string;
  static readonly discriminator: undefined;
  static readonly mapping: undefined;

  static get attributeTypeMap(): Attribute[] {
    return parseRow(this.row).map(({ name, baseName, type, format }) => ({
      name,
      baseName,
      type: spelledOut(type),
      format,
    }));
  }

  static getAttributeTypeMap(): Attribute[] {
    return this.attributeTypeMap;
  }
}

interface Head {
  apiVersion?: unknown;
  kind?: unknown;
  items?: unknown;
  metadata?: { name?: unknown };
}

export interface Shape {
  Class: typeof Model;
  /** The fields, under both their model name (`_from`) and their API name (`from`). */
  fields: Map<string, Field>;
}

/** A type name that stands for the model of an object's own `apiVersion` and `kind`. */
export const BY_KIND = 'KubernetesObject';
/**
 * Fields of `V1JSONSchemaProps` that hold nested schemas. They are declared as `any`, since they may also be a list or
 * a boolean.
 */
const NESTED_SCHEMAS = ['items', 'additionalItems', 'additionalProperties'];

/** The models of one entry point. Each model's row of the generated table is parsed when it is first needed. */
export class Catalog {
  readonly #kinds: Record<string, string>;
  readonly #classes = new Map<string, typeof Model>();
  readonly #shapes = new Map<string, Shape>();

  /** `kinds` has the names of the models that each group version serves. */
  constructor(kinds: Record<string, string>) {
    this.#kinds = kinds;
    this.define(BY_KIND, 'metadata:V1ObjectMeta');
    this.define('KubernetesListObject', `metadata:V1ListMeta items:${BY_KIND}[]`);
  }

  define<Fields>(name: string, row: string): ModelClass<Fields> {
    // The key gives the class its name. V8 makes such an object faster if it has no prototype.
    const Class = { __proto__: null, [name]: class extends Model {} }[name]!;
    Object.defineProperty(Class, 'row', { value: row });
    for (const field of row.includes('=') ? parseRow(row) : []) {
      if (field.name !== field.baseName) Object.defineProperty(Class.prototype, field.name, accessorOf(field.baseName));
    }
    this.#classes.set(name, Class);
    return Class as unknown as ModelClass<Fields>;
  }

  shapeOf(type: string): Shape | undefined {
    const known = this.#shapes.get(type);
    const Class = known ? undefined : this.#classes.get(type);
    if (Class === undefined) return known;
    const fields = new Map<string, Field>();
    for (const field of parseRow(Class.row)) {
      if (type === 'V1JSONSchemaProps' && NESTED_SCHEMAS.includes(field.name)) field.type = type;
      fields.set(field.name, field).set(field.baseName, field);
    }
    return this.#shapes.set(type, { Class, fields }).get(type);
  }

  /**
   * The name of an object's model. It goes by the `apiVersion` too, so a custom kind never gets the model of a built-in
   * kind with the same name.
   */
  modelOf(object: Head): string {
    const { apiVersion, kind } = object;
    if (typeof apiVersion !== 'string' || typeof kind !== 'string') return BY_KIND;
    const ending = `V${apiVersion.slice(apiVersion.indexOf('/') + 2)}${kind}`;
    const model = getOwn(this.#kinds, apiVersion)
      ?.split(' ')
      .find((name) => name.endsWith(ending));
    return model ?? (isList(object) ? 'KubernetesListObject' : BY_KIND);
  }
}

/**
 * Whether an object is a list. A custom kind may be called `AllowList` and have `items`, but unlike a list it has a
 * name.
 */
export function isList({ kind, items, metadata }: Head): boolean {
  return typeof kind === 'string' && kind.endsWith('List') && Array.isArray(items) && !metadata?.name;
}

function accessorOf(wireName: string): PropertyDescriptor & ThisType<Record<string, unknown>> {
  return {
    configurable: true,
    get(): unknown {
      return this[wireName];
    },
    set(value: unknown): void {
      this[wireName] = value;
    },
  };
}
