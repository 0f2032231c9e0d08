import { type Serializer, serializerOf } from '../codec.js';
import { type YamlHelpers, yamlHelpersOf } from '../yaml-helpers.js';
import { catalog } from './generated/catalog.js';

export const { loadYaml, loadAllYaml, dumpYaml }: YamlHelpers = yamlHelpersOf(catalog);
export const ObjectSerializer: Serializer = serializerOf(catalog);

/** The name of a kind's model, or `KubernetesObject` if it has none. */
export function getSerializationType(apiVersion?: string, kind?: string): string {
  return catalog.modelOf({ apiVersion, kind });
}

export function normalizeResponseHeaders(response: { headers: { entries(): Iterable<[string, string]> } }): {
  [key: string]: string;
} {
  return Object.fromEntries(response.headers.entries());
}
