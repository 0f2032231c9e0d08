// Finds where a field belongs that was written at the wrong depth, such as a Pod's `nodeSelector` in a container.
import { getOwn, isJsonObject, type Json } from '../../core/json/data.js';
import { type FieldPath, formatFieldPath } from '../../core/json/field-path.js';
import { dereference, type OpenApiSchema, type SchemaLookup } from '../../schema/open-api.js';
import { schemaOfField } from '../../schema/structural.js';

/** The schema of a whole object. A CRD's has no references to look up. */
export interface KindSchema {
  root: OpenApiSchema;
  lookUp?: SchemaLookup;
}

/** A mapping that the schema allows. */
interface Holder {
  path: FieldPath;
  schema: OpenApiSchema;
}

const MAX_LEVELS = 3;
const MAX_HOLDERS_IN_LEVEL = 200;

/** The end of a message that names the nearest field of that name and shape above or below `path`, or `''`. */
export function suggestOtherDepth(path: FieldPath, value: Json, { root, lookUp }: KindSchema): string {
  const resolved = (schema: OpenApiSchema | undefined): OpenApiSchema => dereference(schema, (name) => lookUp?.(name));
  const name = String(path.at(-1));
  const fits = ({ schema }: Holder): boolean => {
    const field = getOwn(schema.properties, name);
    const { type } = resolved(field);
    return (
      field !== undefined && (type === 'array') === Array.isArray(value) && (type === 'object') === isJsonObject(value)
    );
  };
  const holdersIn = (holder: Holder): Holder[] =>
    Object.entries(holder.schema.properties ?? {}).flatMap(([key, field]) => {
      const { items } = resolved(field);
      const schema = resolved(items ?? field);
      return schema.properties && key !== 'status'
        ? { path: [...holder.path, key, ...(items ? [0] : [])], schema }
        : [];
    });

  const chain: Holder[] = [{ path: [], schema: resolved(root) }];
  for (const [index, step] of path.slice(0, -1).entries()) {
    const { schema } = chain.at(-1)!;
    const part = typeof step === 'number' ? schema.items : schemaOfField(schema, step);
    chain.push({ path: path.slice(0, index + 1), schema: resolved(part) });
  }
  const own = chain.pop()!;
  if (typeof value === 'string' && getOwn(own.schema.properties, 'matchLabels')) return '; labels go under matchLabels';
  const above = chain.filter(({ schema }) => schema.properties !== undefined).reverse();
  for (let level = 0, below = [own]; level < MAX_LEVELS; level++) {
    below = below.flatMap(holdersIn).slice(0, MAX_HOLDERS_IN_LEVEL);
    const found = [...above.slice(level, level + 1), ...below].find(fits);
    if (found !== undefined) return `; did you mean ${formatFieldPath([...found.path, name])}?`;
  }
  return '';
}
