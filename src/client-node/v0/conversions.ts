import { type Serializer, serializerOf } from '../models/codec.js';
import { type YamlHelpers, yamlHelpersOf } from '../yaml-helpers.js';
import { catalog } from './generated/catalog.js';

export const { loadYaml, loadAllYaml, dumpYaml }: YamlHelpers = yamlHelpersOf(catalog);
/** Converts between data as the server sends it and as the models declare it, dropping no field. */
export const ObjectSerializer: Serializer = serializerOf(catalog);
