// The rules of `x-kubernetes-map-type`, `x-kubernetes-list-type` and `x-kubernetes-list-map-keys`.
import { getOwn } from '../../../core/json/data.js';
import { didYouMean } from '../../../core/suggest.js';
import type { OpenApiSchema } from '../../../schema/open-api.js';
import type { SchemaNode } from '../../../schema/schema-node.js';
import type { LaterRules, Refuse } from './refuse.js';

const MAP_TYPE = 'x-kubernetes-map-type';
const LIST_TYPE = 'x-kubernetes-list-type';
const KEYS = 'x-kubernetes-list-map-keys';

export function checkMergeTypes(node: SchemaNode, refuse: Refuse): void {
  const { schema } = node;
  const { [MAP_TYPE]: mapType, [LIST_TYPE]: listType, [KEYS]: keys, items } = schema;
  if (mapType !== undefined) checkChoice(node, MAP_TYPE, 'object', ['atomic', 'granular'], refuse);
  if (listType !== undefined) checkChoice(node, LIST_TYPE, 'array', ['atomic', 'map', 'set'], refuse);
  if (keys?.length && listType !== 'map') refuse(node, [LIST_TYPE], `must be map when ${KEYS} is set`);
  if (!keys?.length && listType === 'map') refuse(node, [KEYS], 'is required in a list of the type map');
  if ((listType !== 'map' && listType !== 'set') || items === undefined) return;

  if (items.nullable)
    refuse(node, ['items', 'nullable'], `may not be true in a list of the type ${listType}`, 'list keys');
  if (listType === 'map') {
    if (items.type === 'object') checkKeys(node, items, keys ?? [], refuse);
    else refuse(node, ['items', 'type'], 'must be object in a list of the type map');
  } else if (items.type === 'object' && items[MAP_TYPE] !== 'atomic') {
    refuse(node, ['items', MAP_TYPE], 'must be atomic for the items of a set', 'set items');
  } else if (items.type === 'array' && (items[LIST_TYPE] ?? 'atomic') !== 'atomic') {
    refuse(node, ['items', LIST_TYPE], 'must be atomic for the items of a set', 'set items');
  }
}

function checkChoice(node: SchemaNode, keyword: string, type: string, choices: string[], refuse: Refuse): void {
  const choice = node.schema[keyword] as string;
  if (node.schema.type !== type) refuse(node, [keyword], `may be set only when type is ${type}`);
  else if (!choices.includes(choice))
    refuse(node, [keyword], `is not one of ${choices.join(', ')}${didYouMean(choice, choices)}`);
}

function checkKeys(node: SchemaNode, items: OpenApiSchema, keys: readonly string[], refuse: Refuse): void {
  const [required, seen] = [new Set(items.required), new Set<string>()];
  for (const [index, key] of keys.entries()) {
    const field = getOwn(items.properties, key);
    const refuseKey = (problem: string, group?: LaterRules): void => refuse(node, [KEYS, index], problem, group);
    if (seen.has(key)) refuseKey('is in the list twice');
    else if (field === undefined)
      refuseKey(`is not a property of the items${didYouMean(key, Object.keys(items.properties ?? {}))}`);
    else if (field.type === 'array' || field.type === 'object')
      refuseKey(`names an ${field.type}, and must name a scalar`);
    else if (field.nullable) refuseKey('names a property that is nullable', 'list keys');
    else if (field.default === undefined && !required.has(key))
      refuseKey('names a property that is not required and has no default', 'list keys');
    seen.add(key);
  }
}
