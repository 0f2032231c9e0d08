import { messageOf } from '../../core/errors.js';
import { type Json, jsonEqual } from '../../core/json/data.js';
import { toJson } from '../../core/json/to-json.js';
import type { KubeObjectInput } from '../../core/object.js';
import { errorAt, type Place, type YamlNode } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import type { TransformerFunction } from '../kustomization-types.js';
import { toResources } from '../loader/read-resources.js';
import { dataOf } from '../output.js';
import { recordReplacement } from '../resource/history.js';
import { checkDistinct, replaceResources, type Transformer } from '../resource/resmap.js';
import { child, fromData, isEmptyCollection, tagOf } from '../resource/tree.js';
import { matchOriginals } from './match-originals.js';

/**
 * Holds the index of the resource that an object came from. `{ ...object }` copies a symbol, and JSON leaves it out.
 */
const RESOURCE = Symbol('resource');
type Marked = KubeObjectInput & { [RESOURCE]?: number };

/**
 * Wraps a caller's `TransformerFunction`, which sees plain objects. Each returned object is matched to the resource
 * that it came from, so that references are updated if the function renamed it.
 */
export function codeTransformer(transformer: TransformerFunction, place: Place, context: BuildContext): Transformer {
  return async (resources) => {
    const objects = resources.map((resource, index) => {
      const annotations = child(resource.metadata, 'annotations');
      if (annotations !== undefined && isEmptyCollection(annotations)) resource.metadata.entries.delete('annotations');
      return { ...(dataOf(resource.node, context) as KubeObjectInput), [RESOURCE]: index };
    });
    const returned = (await transformer(objects)) ?? objects;
    if (!Array.isArray(returned))
      throw errorAt(place, 'a transformer function must return a list of objects, or nothing');
    const data = returned.map((object: Marked | undefined) =>
      plainData(object, resources[object?.[RESOURCE] ?? -1]?.place ?? place),
    );
    const marks = returned.map((object: Marked | null) => object?.[RESOURCE]);
    const before = resources.map(({ node }) => dataOf(node, context));
    const results = matchOriginals(before, data, marks).flatMap((from, index) => {
      const original = resources[from ?? -1];
      if (original !== undefined && jsonEqual(data[index], before[from!])) return [original];
      const made = toResources([fromData(data[index]!, place)], context);
      if (original === undefined || made.length !== 1) return made;
      original.storePreviousId();
      copyQuotes(original.node, made[0]!.node);
      recordReplacement(made[0]!.node, original.node, place, true);
      original.node = made[0]!.node;
      return [original];
    });
    replaceResources(resources, results);
    checkDistinct(resources, place);
  };
}

function plainData(object: unknown, place: Place): Json {
  try {
    return toJson(object);
  } catch (error) {
    throw errorAt(place, `after a transformer function, ${messageOf(error)}`);
  }
}

/** Restores the author's quotes, for `keepQuotes`, on each string that the function left unchanged. */
function copyQuotes(old: YamlNode | undefined, made: YamlNode): void {
  if (made.type === 'mapping') made.entries.forEach((value, key) => copyQuotes(child(old, key), value));
  else if (made.type === 'sequence')
    made.items.forEach((item, index) => copyQuotes(old?.type === 'sequence' ? old.items[index] : undefined, item));
  else if (old?.type === 'scalar' && old.text === made.text && tagOf(made) === '!!str') made.authored = old.authored;
}
