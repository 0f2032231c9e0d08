import type { YamlNode } from '../../yaml/nodes.js';
import { mergeSchemaOf, type SwaggerSchema } from '../config/open-api.js';
import type { MergeSchema } from '../tables/built-in-kinds.js';

const AFTER_KEY = /[^\s#]{1,200}:[ \t]+#[ \t]*(\{.*\})/y;

/** A comment after a list's key may be a JSON schema, which then says how that list merges. */
export function schemaInComment(list: YamlNode | undefined): MergeSchema | undefined {
  if (list === undefined) return undefined;
  AFTER_KEY.lastIndex = list.offset;
  const comment = AFTER_KEY.exec(list.source.text)?.[1];
  if (comment?.includes('"x-kubernetes-patch-strategy"') !== true) return undefined;
  try {
    return mergeSchemaOf(JSON.parse(comment) as SwaggerSchema, {});
  } catch {
    return undefined;
  }
}
