// The part of Standard Schema and Standard JSON Schema (https://standardschema.dev) that keelson uses.
import type { FieldPath } from '../core/json/field-path.js';

/** A schema of any library that implements Standard JSON Schema, such as Zod 4, ArkType or Valibot. */
export interface StandardJsonSchema<Input = unknown, Output = Input> {
  readonly '~standard': {
    readonly vendor: string;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
    readonly jsonSchema: {
      readonly input: (options: { target: string; libraryOptions?: Record<string, unknown> }) => object;
    };
    readonly validate?: (value: unknown) => Validation | Promise<Validation>;
  };
}

export interface Validation {
  readonly value?: unknown;
  readonly issues?: readonly Issue[] | undefined;
}

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export function pathOfIssue({ path = [] }: Issue): FieldPath {
  return Array.from(path, (step) => {
    const key = typeof step === 'object' ? step.key : step;
    return typeof key === 'number' ? key : String(key);
  });
}

/** Validates a value of keelson's own choosing. The result is `undefined` if the schema cannot answer at once, or throws. */
export function tryValidating(schema: StandardJsonSchema, value: unknown): Validation | undefined {
  try {
    const result = schema['~standard'].validate?.(value);
    if (!(result instanceof Promise)) return result;
    result.catch(() => {});
  } catch {
    // An author's refinement need not be ready for such a value.
  }
  return undefined;
}
