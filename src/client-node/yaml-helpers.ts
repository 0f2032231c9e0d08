import { isJsonObject, type Json } from '../core/json/data.js';
import type { YamlNode } from '../yaml/nodes.js';
import { filledDocuments, onlyDocument, toData } from '../yaml/parse.js';
import { stringify } from '../yaml/stringify.js';
import { BY_KIND, type Catalog } from './models/catalog.js';
import { decode, encode } from './models/codec.js';
import { printableThroughout } from './models/long-integers.js';

/* oxlint-disable typescript/no-explicit-any */
/** Of js-yaml's options, only `filename` has an effect. */
export type YamlOptions = { filename?: string | undefined } & Record<string, any>;

export interface YamlHelpers {
  /** Reads one document. Its values are read as kubectl would, and its keys stay as written, even `n` and `on`. */
  loadYaml: <T>(data: string, opts?: YamlOptions) => T;
  /** Reads every document that is not empty. */
  loadAllYaml: (data: string, opts?: YamlOptions) => any[];
  /** Writes YAML as kubectl would, with the API's field names: `from`, and not a model's `_from`. */
  dumpYaml: (object: any, opts?: YamlOptions) => string;
}

function documentsIn(call: string, text: string, options: YamlOptions | undefined): YamlNode[] {
  return filledDocuments(call, text, { file: options?.filename, keepsKeys: true });
}

export function yamlHelpersOf(catalog: Catalog): YamlHelpers {
  const modelOf = (data: Json): unknown => {
    printableThroughout(data);
    return isJsonObject(data) && typeof data['kind'] === 'string' ? decode(catalog, data, BY_KIND) : data;
  };
  return {
    loadYaml: <T>(data: string, opts?: YamlOptions) =>
      (modelOf(onlyDocument(documentsIn('loadYaml', data, opts), 'kubectl')) ?? undefined) as T,
    loadAllYaml: (data, opts) => documentsIn('loadAllYaml', data, opts).map((node) => modelOf(toData(node, 'kubectl'))),
    dumpYaml: (object) => stringify(encode(catalog, object, BY_KIND)),
  };
}
