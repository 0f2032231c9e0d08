// A version's `additionalPrinterColumns`. The server accepts any path, and shows an empty column for a wrong one.
import { checkOptions } from '../core/options.js';
import type { OpenApiSchema } from '../schema/open-api.js';
import type { Column, ResourceOptions } from './options.js';
import type { Problems } from './problems.js';
import { EACH, schemaAtStep, schemaAt } from './schema-path.js';
import { PRESERVE } from './structural/keywords.js';

const AGE: NamedColumn = { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date' };
const READY: NamedColumn = { name: 'Ready', jsonPath: '.status.conditions[?(@.type=="Ready")].status', type: 'string' };

/** A step of JSONPath: a name in which a dot may be escaped, or an index, a wildcard or a filter in brackets. */
const STEP = /\.((?:\\.|[^.[])*)|\[(?:"[^"]*"|'[^']*'|[^\]])*\]/g;

type NamedColumn = Column & { name: string; type: string };

/**
 * A CRD that has columns loses the server's own Age, so Age is added. A Ready column is how keelson's waits know that a
 * new object is not ready before its controller has said so.
 */
export function columnsOf(
  { columns = {}, conditions }: ResourceOptions,
  root: OpenApiSchema,
  problems: Problems,
): NamedColumn[] {
  const given = Object.entries(columns).flatMap(([name, each]): NamedColumn[] => {
    if (each === false) return [];
    const column = typeof each === 'string' ? { jsonPath: each } : each;
    checkOptions(`the column ${name}`, column, ['jsonPath', 'type', 'description', 'format', 'priority']);
    const field = fieldAtJsonPath(root, String(column.jsonPath));
    if (typeof field === 'string') problems.add([], `the column ${name} would be empty: ${field}`);
    return [{ name, ...column, type: column.type ?? (typeof field === 'string' ? 'string' : typeOf(field)) }];
  });
  const isWanted = ({ name, jsonPath }: NamedColumn): boolean =>
    !Object.keys(columns).some((own) => own.toLowerCase() === name.toLowerCase()) &&
    !given.some((own) => own.jsonPath === jsonPath);
  const all = [...(conditions && isWanted(READY) ? [READY] : []), ...given];
  return all.length > 0 && isWanted(AGE) ? [...all, AGE] : all;
}

/** The schema that a JSONPath leads to, which is empty if the CRD does not describe it, or why there is none. */
export function fieldAtJsonPath(root: OpenApiSchema, jsonPath: string): OpenApiSchema | string {
  if (!jsonPath.startsWith('.')) return `"${jsonPath}" does not start with a dot`;
  if (/^\.metadata\.\w+Timestamp$/.test(jsonPath)) return { type: 'string', format: 'date-time' };
  if (jsonPath === '.metadata.generation') return { type: 'integer' };
  if (jsonPath.startsWith('.metadata.')) return {};
  const path: string[] = [];
  let schema = root;
  for (const [text, escaped] of jsonPath.matchAll(STEP)) {
    const name = escaped?.replace(/\\(.)/g, '$1') ?? /^\[['"](.*)['"]\]$/.exec(text)?.[1];
    const step = name === undefined || schema.additionalProperties ? EACH : name;
    const inner = schemaAtStep(schema, step);
    if (inner === undefined)
      return schema[PRESERVE] || name === '' || name === '*' ? {} : schemaAt(root, [...path, step]);
    path.push(step);
    schema = inner;
  }
  return schema;
}

function typeOf({ type, format }: OpenApiSchema): NonNullable<Column['type']> {
  if (format === 'date-time') return 'date';
  return type === 'integer' || type === 'number' || type === 'boolean' ? type : 'string';
}
