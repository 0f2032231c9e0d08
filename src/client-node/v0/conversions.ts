import { type Serializer, serializerOf } from '../codec.js';
import { type YamlHelpers, yamlHelpersOf } from '../yaml-helpers.js';
import { catalog } from './generated/catalog.js';

export const { loadYaml, loadAllYaml, dumpYaml }: YamlHelpers = yamlHelpersOf(catalog);
export const ObjectSerializer: Serializer = serializerOf(catalog);
