// How a kind from `defineResource` gives its schema to code that must not load the CRD generator.
import type { FieldPath } from '../core/json/field-path.js';
import type { Kind } from '../core/kind.js';
import type { OpenApiSchema } from './open-api.js';

/** The symbol is registered, since a program may load both the ES module and the CommonJS build. */
export const DEFINED_SCHEMA: symbol = Symbol.for('keelson.definedSchema');

export interface DefinedSchema {
  /** The `openAPIV3Schema` of the kind's version. */
  root: OpenApiSchema;
  /** The fields that have `leaveToWebhook`. */
  leftToWebhook: readonly FieldPath[];
}

/** It is `undefined` for a kind that `defineResource` did not make. */
export function definedSchemaOf(kind: Kind<unknown, unknown>): DefinedSchema | undefined {
  return (kind as unknown as Record<symbol, (() => DefinedSchema) | undefined>)[DEFINED_SCHEMA]?.();
}
