import { type Serializer, serializerOf } from '../models/codec.js';
import { type YamlHelpers, yamlHelpersOf } from '../yaml-helpers.js';
import { catalog } from './generated/catalog.js';

export const { loadYaml, loadAllYaml, dumpYaml }: YamlHelpers = yamlHelpersOf(catalog);
/** Converts between data as the server sends it and as the models declare it, dropping no field. */
export const ObjectSerializer: Serializer = serializerOf(catalog);

/** The name of a kind's model, or `KubernetesObject` if it has none. */
export function getSerializationType(apiVersion?: string, kind?: string): string {
  return catalog.modelOf({ apiVersion, kind });
}

/** A response's headers as a plain object. */
export function normalizeResponseHeaders(response: { headers: { entries(): Iterable<[string, string]> } }): {
  [key: string]: string;
} {
  return Object.fromEntries(response.headers.entries());
}
