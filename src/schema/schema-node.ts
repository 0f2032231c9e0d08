import type { FieldPath } from '../core/json/field-path.js';
import type { OpenApiSchema } from './open-api.js';

const JUNCTORS = ['allOf', 'anyOf', 'oneOf'] as const;

/** The keyword under which a schema stands in its parent. */
type Keyword = 'properties' | 'additionalProperties' | 'items' | 'not' | (typeof JUNCTORS)[number];

/** One schema inside a CRD's decoded `openAPIV3Schema`, with its place there. */
export class SchemaNode {
  readonly schema: OpenApiSchema;
  readonly parent: SchemaNode | undefined;
  readonly keyword: Keyword | undefined;
  /** The name of a property, or the index in a junctor. */
  readonly key: string | number | undefined;
  /** Whether the schema is anywhere under a junctor: `allOf`, `anyOf`, `oneOf` or `not`. */
  readonly isInJunctor: boolean;

  constructor(schema: OpenApiSchema, parent?: SchemaNode, keyword?: Keyword, key?: string | number) {
    this.schema = schema;
    this.parent = parent;
    this.keyword = keyword;
    this.key = key;
    this.isInJunctor = parent !== undefined && (parent.isInJunctor || keyword === 'not' || typeof key === 'number');
  }

  /** The path from the root schema. */
  get path(): FieldPath {
    const steps = [this.keyword, this.key].filter((step) => step !== undefined);
    return [...(this.parent?.path ?? []), ...steps];
  }

  /** Whether the schema describes an object with `apiVersion`, `kind` and `metadata`. */
  get isResource(): boolean {
    return this.parent === undefined || this.schema['x-kubernetes-embedded-resource'] === true;
  }

  /** The nearest of this node and its ancestors that passes a test. */
  closest(matches: (node: SchemaNode) => boolean): SchemaNode | undefined {
    return matches(this) ? this : this.parent?.closest(matches);
  }

  /** Calls `visit` on this schema and on every schema inside it. */
  walk(visit: (node: SchemaNode) => void): void {
    visit(this);
    const { properties, additionalProperties, items, not } = this.schema;
    for (const name in properties) new SchemaNode(properties[name]!, this, 'properties', name).walk(visit);
    if (typeof additionalProperties === 'object')
      new SchemaNode(additionalProperties, this, 'additionalProperties').walk(visit);
    if (items !== undefined && !Array.isArray(items)) new SchemaNode(items, this, 'items').walk(visit);
    if (not !== undefined) new SchemaNode(not, this, 'not').walk(visit);
    for (const junctor of JUNCTORS)
      this.schema[junctor]?.forEach((part, index) => new SchemaNode(part, this, junctor, index).walk(visit));
  }
}

export const hasCelRules: SchemaTest = anywhere((schema) => Boolean(schema['x-kubernetes-validations']?.length));

export const hasPassword: SchemaTest = anywhere(({ format }) => format === 'password');

type SchemaTest = (schema: OpenApiSchema) => boolean;

/** Tests a schema and all those inside it, and remembers the answer. */
function anywhere(matches: SchemaTest): SchemaTest {
  const answers = new WeakMap<OpenApiSchema, boolean>();
  return (schema) => {
    if (!answers.has(schema)) {
      let isFound = false;
      new SchemaNode(schema).walk((node) => (isFound ||= matches(node.schema)));
      answers.set(schema, isFound);
    }
    return answers.get(schema)!;
  };
}
