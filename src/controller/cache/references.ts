// A controller's `references` are indexes on its own kind, which find the referrers of an object that has changed.
import { refusePromise } from '../../core/async/guarded-call.js';
import type { DeepReadonly, KubeObject } from '../../core/object.js';
import { type Indexes, keyIn, type ObjectKey } from '../../watch/informer/indexer.js';
import { keyOf } from '../../watch/reflector/store.js';
import { type ControllerDefinition, nameOfController, type ReferencedKind } from '../definition.js';

type Referrer = DeepReadonly<KubeObject>;

export function referenceIndexName(spec: ControllerDefinition, position: number): string {
  return `${nameOfController(spec)}: references[${position}]`;
}

/**
 * Each reference is indexed with and without its namespace, since the scope of its kind is not known until the kind is
 * installed. A changed object is looked up by its own `keyOf`, which matches one of the two.
 */
export function referenceIndexesOf(spec: ControllerDefinition): Indexes<Referrer> {
  return Object.fromEntries(
    (spec.references ?? []).map((reference, position) => [
      referenceIndexName(spec, position),
      (referrer: Referrer) => namedBy(referrer, reference).flatMap((key) => [keyOf(key), keyOf({ name: key.name })]),
    ]),
  );
}

/** The objects that a referrer names. An empty name, as a field that is not set may have, names none. */
export function namedBy(referrer: Referrer, { names }: ReferencedKind): ObjectKey[] {
  return [refusePromise(names(referrer), 'names')].flat().flatMap((named) => {
    if (!named) return [];
    const { name, namespace } = keyIn(typeof named === 'string' ? { name: named } : named);
    return { name, namespace: namespace || referrer.metadata.namespace };
  });
}
