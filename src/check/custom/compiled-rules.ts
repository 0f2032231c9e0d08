// The entries of a schema's `x-kubernetes-validations`, compiled. This file loads CEL, so reach it through `import()`.
import { CelCompileError, type CelProgram, compileCel } from '../../cel/compile.js';
import { type CostRange, estimateCost } from '../../cel/cost/estimate.js';
import { times } from '../../cel/cost/prices.js';
import { mostPerRequest } from '../../cel/cost/sizes.js';
import type { OpenApiSchema } from '../../schema/open-api.js';
import type { SchemaNode } from '../../schema/schema-node.js';

export interface ValidationRule {
  rule?: string;
  message?: string;
  messageExpression?: string;
  fieldPath?: string;
  reason?: string;
  optionalOldSelf?: boolean;
}

export interface CompiledRule {
  entry: ValidationRule;
  rule: CelProgram<boolean> | CelCompileError;
  messageExpression: CelProgram<string> | CelCompileError | undefined;
}

const compiled = new WeakMap<OpenApiSchema, CompiledRule[]>();
const resourceSchemas = new WeakMap<OpenApiSchema, OpenApiSchema>();

/** The rules of this schema, without those of the schemas inside it. `isRoot` is true for a whole object's. */
export function compiledRulesOf(own: OpenApiSchema, isRoot: boolean): CompiledRule[] {
  const schema = isRoot ? asResource(own) : own;
  if (!compiled.has(schema)) {
    const entries = (schema['x-kubernetes-validations'] ?? []) as ValidationRule[];
    compiled.set(
      schema,
      entries.map((entry) => compileRule(entry, schema)),
    );
  }
  return compiled.get(schema)!;
}

/** The server's estimate for an expression of a node. That of a rule counts each value on which it may run. */
export function costOf(
  { analysis }: CelProgram<unknown>,
  use: 'rule' | 'messageExpression',
  node: SchemaNode,
  minorVersion: number,
): CostRange & { runs: number } {
  const schema = node.parent === undefined ? asResource(node.schema) : node.schema;
  const { least, most } = estimateCost(analysis, schema, minorVersion);
  const runs = use === 'rule' ? (mostValuesOf(node) ?? mostPerRequest(schema)) : 1;
  return { least: times(least, runs), most: times(most, runs), runs };
}

/** How many values of a node one object may have, or `undefined` if a list or a map above the node has no bound. */
function mostValuesOf({ parent, keyword }: SchemaNode): number | undefined {
  if (parent === undefined) return 1;
  const { maxItems, maxProperties } = parent.schema;
  const each = keyword === 'items' ? maxItems : keyword === 'additionalProperties' ? maxProperties : 1;
  const parents = mostValuesOf(parent);
  return each === undefined || parents === undefined ? undefined : times(parents, Math.max(Number(each), 0));
}

/** Rules see the `apiVersion`, `kind` and name of a whole object, as they do those of an embedded one. */
function asResource(root: OpenApiSchema): OpenApiSchema {
  if (!resourceSchemas.has(root)) resourceSchemas.set(root, { ...root, 'x-kubernetes-embedded-resource': true });
  return resourceSchemas.get(root)!;
}

function compileRule(entry: ValidationRule, schema: OpenApiSchema): CompiledRule {
  const { rule = '', messageExpression, optionalOldSelf } = entry;
  const variables = { self: { schema }, oldSelf: { schema, isOptional: optionalOldSelf } };
  return {
    entry,
    rule: orError(() => compileCel(rule, 'bool', variables)),
    messageExpression: messageExpression
      ? orError(() => compileCel(messageExpression, 'string', variables))
      : undefined,
  };
}

function orError<Program>(compile: () => Program): Program | CelCompileError {
  try {
    return compile();
  } catch (error) {
    if (error instanceof CelCompileError) return error;
    throw error;
  }
}
