import { isJsonObject, jsonEqual } from '../../core/data.js';
import { messageOf } from '../../core/errors.js';
import type { KubeObjectInput } from '../../core/object.js';
import { toJson } from '../../core/to-json.js';
import { errorAt, type Place } from '../../yaml/nodes.js';
import type { BuildContext } from '../context.js';
import type { Transformer } from '../kustomization-types.js';
import { dataOf } from '../output.js';
import { toResources } from '../read-resources.js';
import { checkDistinct, refill, type Resource } from '../resource.js';
import type { Transform } from '../transforms/transform.js';
import { child, fromData, isEmptyCollection } from '../tree.js';

/** Ties an object to its resource. A spread copies it, and JSON ignores it. */
const RESOURCE = Symbol('resource');

/** A transformer that is a function over plain objects. References follow any object that it renames. */
export function codeTransform(transformer: Transformer, place: Place, context: BuildContext): Transform {
  return async (resources) => {
    const objects = resources.map((resource, index) => {
      const annotations = child(resource.metadata, 'annotations');
      if (annotations !== undefined && isEmptyCollection(annotations)) resource.metadata.entries.delete('annotations');
      return { ...(dataOf(resource.node, context) as KubeObjectInput), [RESOURCE]: index };
    });
    const unclaimed = new Map(resources.entries());
    const returned = (await transformer(objects)) ?? objects;
    if (!Array.isArray(returned))
      throw errorAt(place, 'a transformer function must return a list of objects, or nothing');
    const results = returned.flatMap((object: KubeObjectInput & { [RESOURCE]?: number }) => {
      const original = unclaimed.get(object?.[RESOURCE] ?? -1);
      unclaimed.delete(object?.[RESOURCE] ?? -1);
      return adopt(object, original, original?.place ?? place, context);
    });
    refill(resources, results);
    checkDistinct(resources, place);
  };
}

function adopt(object: unknown, original: Resource | undefined, place: Place, context: BuildContext): Resource[] {
  let data;
  try {
    data = toJson(object);
  } catch (error) {
    throw errorAt(place, `after a transformer function, ${messageOf(error)}`);
  }
  const made = toResources([fromData(data, place)], context);
  if (original === undefined || made.length !== 1) return made;
  if (isJsonObject(data) && jsonEqual(data, dataOf(original.node, context))) return [original];
  original.rememberId();
  original.node = made[0]!.node;
  return [original];
}
