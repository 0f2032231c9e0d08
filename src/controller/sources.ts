// Turns a change to an object in `owns`, `watches` or `references` into the objects to reconcile. controller-runtime
// calls these sources, with their predicates and handlers.
import { refusePromise } from '../core/async/guarded-call.js';
import { KeelsonError } from '../core/errors.js';
import { groupKindOf, qualifiedName } from '../core/kind.js';
import { controllerOf } from '../core/object.js';
import type { KeyOrObject } from '../watch/informer/indexer.js';
import type { CachedEvent } from '../watch/informer/types.js';
import { keyOf } from '../watch/reflector/store.js';
import { report } from '../watch/report-error.js';
import type { Caches } from './cache/caches.js';
import type { KindCache } from './cache/kind-cache.js';
import type { Cached } from './cache/plan.js';
import { namedBy, referenceIndexName } from './cache/references.js';
import { type ControllerDefinition, nameOfController, ownedKindsOf, type WatchedKind } from './definition.js';

export interface Source {
  cache: KindCache;
  concernedBy: (event: CachedEvent<Cached>) => Iterable<KeyOrObject>;
}

export function sourcesOf(spec: ControllerDefinition, caches: Caches): Source[] {
  const own = caches.of(spec.for);
  const warnOfTakeover = takeoverWarner(spec, own);
  // An owner may be named in any version of its group.
  const ownersOf = ({ metadata: { ownerReferences = [] } }: Cached): KeyOrObject[] =>
    ownerReferences.filter((owner) => groupKindOf(owner) === groupKindOf(spec.for));
  return [
    ...ownedKindsOf(spec).flatMap((owned) => [
      mapped({ ...owned, map: ownersOf }, caches),
      { cache: caches.of(owned.kind), concernedBy: warnOfTakeover },
    ]),
    ...(spec.watches ?? []).map((watched) => mapped(watched, caches)),
    ...(spec.references ?? []).map(({ kind }, position): Source => ({
      cache: caches.of(kind),
      concernedBy: ({ object }) => own.byIndex(referenceIndexName(spec, position), keyOf(object.metadata)),
    })),
  ];
}

/** Throws if a cluster-wide object names a namespaced one without its namespace, since no change would ever match. */
export function checkReferences({ references = [] }: ControllerDefinition, caches: Caches, referrer: Cached): void {
  if (referrer.metadata.namespace !== undefined) return;
  for (const reference of references) {
    if (caches.of(reference.kind).resource?.namespaced !== true) continue;
    const vague = namedBy(referrer, reference).find(({ namespace }) => namespace === undefined);
    if (vague === undefined) continue;
    throw new KeelsonError(`the reference to the ${reference.kind.kind} ${vague.name} needs a namespace`);
  }
}

function mapped({ kind, filter, map }: WatchedKind, caches: Caches): Source {
  function* concernedBy(event: CachedEvent<Cached>): Generator<KeyOrObject> {
    if (filter !== undefined && !refusePromise(filter(event), 'filter')) return;
    const { object, previous } = event;
    for (const state of previous === undefined || previous === object ? [object] : [object, previous]) {
      yield* [refusePromise(map(state, { cache: caches.seenFrom(state.metadata.namespace) }), 'map') ?? []].flat();
    }
  }
  return { cache: caches.of(kind), concernedBy };
}

/**
 * Warns, once, when an existing object passes to one of the controller's objects, as after an apply of `ownedBy`. It is
 * a process warning and no error, since a controller may adopt on purpose.
 */
function takeoverWarner(spec: ControllerDefinition, own: KindCache): Source['concernedBy'] {
  let hasWarned = false;
  return ({ object, previous }) => {
    const reference = controllerOf(object);
    if (hasWarned || !previous || !reference || reference.uid === controllerOf(previous)?.uid) return [];
    const owner = own.get({ name: reference.name, namespace: object.metadata.namespace });
    if (owner?.metadata.uid !== reference.uid) return [];
    hasWarned = true;
    const takeover = `${qualifiedName(owner)} has taken over ${qualifiedName(object)}, which will be deleted with it`;
    report(`the controller ${nameOfController(spec)}`, `${takeover}; applyChildren refuses such an object`, undefined);
    return [];
  };
}
