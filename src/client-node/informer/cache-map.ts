// An informer's objects, by namespace and name.
import type { KubernetesObject } from '../models/types.js';

/** The listener for an object that was added, updated or deleted. */
export type ObjectCallback<T extends KubernetesObject> = (obj: T) => void;
/** Objects by namespace, and then by name. */
export type CacheMap<T extends KubernetesObject> = Map<string, Map<string, T>>;

const namespaceOf = ({ metadata }: KubernetesObject): string => metadata?.namespace ?? '';
const nameOf = ({ metadata }: KubernetesObject): string => metadata?.name ?? '';

/** Sorts objects into a new `CacheMap`. */
export function cacheMapFromList<T extends KubernetesObject>(newObjects: T[]): CacheMap<T> {
  const objects: CacheMap<T> = new Map();
  for (const object of newObjects ?? []) addOrUpdateObject(objects, object);
  return objects;
}

/** Removes from `oldObjects` each object that is not in `newObjects`, and calls the callbacks for it. */
export function deleteItems<T extends KubernetesObject>(
  oldObjects: CacheMap<T>,
  newObjects: T[],
  deleteCallback?: ObjectCallback<T>[],
): CacheMap<T> {
  const staying = cacheMapFromList(newObjects);
  for (const [namespace, objects] of oldObjects) {
    for (const [name, object] of objects) {
      if (staying.get(namespace)?.has(name) !== true) deleteObject(oldObjects, object, deleteCallback);
    }
  }
  return oldObjects;
}

/** Stores an object and calls the add or update callbacks. None is called if its `resourceVersion` is unchanged. */
export function addOrUpdateObject<T extends KubernetesObject>(
  objects: CacheMap<T>,
  obj: T,
  addCallbacks?: ObjectCallback<T>[],
  updateCallbacks?: ObjectCallback<T>[],
): void {
  const neighbours = objects.get(namespaceOf(obj)) ?? new Map<string, T>();
  const previous = neighbours.get(nameOf(obj));
  objects.set(namespaceOf(obj), neighbours.set(nameOf(obj), obj));
  const version = obj.metadata?.resourceVersion;
  if (previous !== undefined && version !== undefined && previous.metadata?.resourceVersion === version) return;
  for (const callback of (previous === undefined ? addCallbacks : updateCallbacks) ?? []) callback(obj);
}

/** Takes an object out of a `CacheMap`, and if it was there, tells the callbacks. */
export function deleteObject<T extends KubernetesObject>(
  objects: CacheMap<T>,
  obj: T,
  deleteCallbacks?: ObjectCallback<T>[],
): void {
  const neighbours = objects.get(namespaceOf(obj));
  if (neighbours?.delete(nameOf(obj)) !== true) return;
  if (neighbours.size === 0) objects.delete(namespaceOf(obj));
  for (const callback of deleteCallbacks ?? []) callback(obj);
}
