export type { SchemaDocument } from '../codegen/from-open-api.js';
export { type GenerateOptions, generateTypes, type SchemaSource } from '../codegen/generate.js';
