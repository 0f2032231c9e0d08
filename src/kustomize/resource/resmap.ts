import { errorAt, locate, type Place } from '../../yaml/nodes.js';
import { idKey } from './resource-id.js';
import type { Resource } from './resource.js';

/** One step of a layer. It edits the resources in place, and may add to the list or take from it. */
export interface Transformer {
  (resources: Resource[]): void | Promise<void>;
  /** It resets the build's index of names itself, if it renames or removes anything. After any other, the layer does. */
  updatesNameIndex?: true;
}

export function updatingNameIndex(transformer: Transformer): Transformer {
  return Object.assign(transformer, { updatesNameIndex: true as const });
}

/** Refuses two resources with one identity. `cause` is the step that made them so, if they did not start out alike. */
export function checkDistinct(resources: readonly Resource[], cause?: Place): void {
  const seen = new Map<string, Resource>();
  for (const resource of resources) {
    const key = idKey(resource.id);
    const first = seen.get(key);
    if (first !== undefined) {
      const both = [first, resource].map(({ place, includers }) =>
        includers.length === 0 ? lineOf(place) : `${lineOf(place)} (through ${includers.map(lineOf).join(', ')})`,
      );
      throw errorAt(
        cause ?? resource.place,
        `${resource.toString()} is in the build twice, from ${both.join(' and ')}`,
      );
    }
    seen.set(key, resource);
  }
}

function lineOf(place: Place): string {
  const { file = '', line } = locate(place);
  return line === undefined ? file : `${file}:${line}`;
}

/** Makes a list that a transform was given hold other resources. */
export function replaceResources(resources: Resource[], others: readonly Resource[]): void {
  resources.length = others.length;
  others.forEach((resource, index) => (resources[index] = resource));
}
