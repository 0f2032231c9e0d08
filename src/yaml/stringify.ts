import { isJsonObject, type Json } from '../core/json/data.js';
import { toJson } from '../core/json/to-json.js';
import { type Opened, Writer } from './write/writer.js';

/**
 * Writes a value as YAML, with the bytes that kubectl and kustomize print: sorted keys, their quoting, their folding.
 * It takes what `stringifyJson` takes.
 */
export function stringify(value: unknown): string {
  return writeDocuments([toJson(value)]);
}

/** Writes one document for each value, as `stringify` does, with `---` between them. */
export function stringifyAll(values: readonly unknown[]): string {
  return writeDocuments(values.map(toJson));
}

/** As `stringifyAll`, for values that are already plain JSON data. */
export function writeDocuments(documents: readonly Json[]): string {
  const writer = new Writer<Json>({ open });
  return documents.map((document) => writer.document(document)).join('---\n');
}

/**
 * Writes one document for a person to edit. Each line of a multi-line string gets its own line, and is not joined by
 * `\n`.
 */
export function writeForEditing(document: Json): string {
  return new Writer<Json>({ open, showsLines: true }).document(document);
}

function open(data: Json): Opened<Json> {
  if (!isJsonObject(data)) return data;
  const entries = new Map<string, Json>();
  for (const key of Object.keys(data)) entries.set(key, data[key]!);
  return entries;
}
