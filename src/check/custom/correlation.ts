// Pairs the parts of an updated object with their older selves, as the server's `CorrelatedObject` does.
import { getOwn, isJsonObject, type Json, jsonEqual } from '../../core/json/data.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import { schemaOfField } from '../../schema/structural.js';
import { keyOfItem } from './list-types.js';

/** A value that has an older self. */
export class Correlation {
  readonly old: Json;
  readonly #value: Json;
  readonly #schema: OpenApiSchema;
  readonly #parts = new Map<string | number, Correlation | undefined>();
  #oldItems: Map<string, Json> | undefined;
  #isUnchanged: boolean | undefined;

  constructor(value: Json, old: Json, schema: OpenApiSchema) {
    this.#value = value;
    this.old = old;
    this.#schema = schema;
  }

  /** A field has an older self only if it has a schema, and an item only if its list has the type `map`. */
  at(step: string | number): Correlation | undefined {
    if (!this.#parts.has(step)) this.#parts.set(step, typeof step === 'number' ? this.#item(step) : this.#field(step));
    return this.#parts.get(step);
  }

  /** The order of a `map` list is no change. A mapping with a field that has no schema always counts as changed. */
  get isUnchanged(): boolean {
    const [value, old] = [this.#value, this.old];
    const hasSameParts = (steps: (string | number)[], oldSize: number): boolean =>
      steps.length === oldSize && steps.every((step) => this.at(step)?.isUnchanged);
    if (isJsonObject(value) && isJsonObject(old))
      return (this.#isUnchanged ??= hasSameParts(Object.keys(value), Object.keys(old).length));
    if (Array.isArray(value) && Array.isArray(old) && this.#isMapList)
      return (this.#isUnchanged ??= hasSameParts([...value.keys()], old.length));
    return (this.#isUnchanged ??= jsonEqual(value, old));
  }

  get #isMapList(): boolean {
    return this.#schema['x-kubernetes-list-type'] === 'map';
  }

  #field(name: string): Correlation | undefined {
    const schema = schemaOfField(this.#schema, name);
    const [value, old] = [this.#value, this.old].map((held) => (isJsonObject(held) ? getOwn(held, name) : undefined));
    return schema && value !== undefined && old !== undefined ? new Correlation(value, old, schema) : undefined;
  }

  #item(index: number): Correlation | undefined {
    if (!this.#isMapList || !Array.isArray(this.#value) || !Array.isArray(this.old)) return undefined;
    // Of several old items with one key, the first counts.
    this.#oldItems ??= new Map(this.old.toReversed().map((item) => [keyOfItem(item, this.#schema), item]));
    const item = this.#value[index]!;
    const old = this.#oldItems.get(keyOfItem(item, this.#schema));
    const keys = this.#schema['x-kubernetes-list-map-keys']!;
    const hasScalarKeys = isJsonObject(item) && keys.every((key) => typeof (getOwn(item, key) ?? null) !== 'object');
    return hasScalarKeys && isJsonObject(old) ? new Correlation(item, old, this.#schema.items!) : undefined;
  }
}
