import { KeelsonError } from '../../core/errors.js';
import type { Kind } from '../../core/kind.js';
import { controllerOf, type DeepReadonly, type KubeObject } from '../../core/object.js';
import type { Indexes } from '../../watch/informer/indexer.js';
import { type ControllerDefinition, ownedKindsOf, relatedKindsOf } from '../definition.js';
import type { CacheOptions, RunControllersOptions } from '../options.js';
import { referenceIndexesOf } from './references.js';

export type Cached = DeepReadonly<KubeObject>;

/** How one kind is to be cached. */
export interface CachePlan extends Omit<CacheOptions<KubeObject>, 'namespace'> {
  /** `undefined` stands for every namespace. */
  namespaces: readonly string[] | undefined;
  optional: boolean;
}

/** The index that finds the objects of an owned kind by the uid of their controller. */
export const BY_CONTROLLER = 'keelson:controller';

export function idOf({ apiVersion, kind }: Kind<unknown, unknown>): string {
  return `${kind} (${apiVersion})`;
}

/** The namespaces of a controller, or else of the whole run. `undefined` stands for every namespace. */
function namespacesOf(options: RunControllersOptions, spec?: ControllerDefinition): string[] | undefined {
  const namespaces = spec?.namespaces ?? (options.namespace === undefined ? options.namespaces : [options.namespace]);
  return namespaces && [...new Set(namespaces)];
}

/** The namespaces whose objects a controller reconciles. An item of `caches` for its kind overrides those of the run. */
export function selectedNamespacesOf(options: RunControllersOptions, spec: ControllerDefinition): string[] | undefined {
  const namespace = options.caches?.find(({ kind }) => idOf(kind) === idOf(spec.for))?.namespace;
  return namespacesOf(namespace === undefined ? options : { namespace }, spec);
}

/**
 * Decides what is watched of each kind: all that any controller needs. So a controller's selector is sent to the server
 * only if nothing else uses that kind, and a kind is optional only if it is so for every controller.
 */
export function planCaches(
  specs: readonly ControllerDefinition[],
  options: RunControllersOptions,
): Map<string, CachePlan> {
  const planned = new Map<string, CachePlan>();
  const add = (use: CachePlan): void => {
    const earlier = planned.get(idOf(use.kind));
    planned.set(idOf(use.kind), earlier === undefined ? use : joined(earlier, use));
  };
  const byController: Indexes<Cached> = { [BY_CONTROLLER]: (object) => controllerOf(object)?.uid };
  for (const spec of specs) {
    const namespaces = namespacesOf(options, spec);
    const { labelSelector } = spec;
    add({ kind: spec.for, namespaces, optional: false, labelSelector, indexes: referenceIndexesOf(spec) });
    for (const { kind, optional = false } of relatedKindsOf(spec)) add({ kind: kind as Kind, namespaces, optional });
    for (const { kind } of ownedKindsOf(spec)) add({ kind, namespaces, optional: true, indexes: byController });
  }

  const { caches = [] } = options;
  for (const [index, { namespace, ...cache }] of caches.entries()) {
    const id = idOf(cache.kind);
    if (caches.findIndex(({ kind }) => idOf(kind) === id) < index) throw new KeelsonError(`"caches" has ${id} twice`);
    if (cache.metadataOnly === true && specs.some((spec) => idOf(spec.for) === id)) {
      throw new KeelsonError(`${id} is reconciled, so it cannot be metadataOnly`);
    }
    const used: Omit<CachePlan, 'kind'> = planned.get(id) ?? { namespaces: namespacesOf(options), optional: false };
    planned.set(id, {
      ...cache,
      optional: used.optional,
      namespaces: namespace === undefined ? used.namespaces : [namespace],
      labelSelector: cache.labelSelector ?? used.labelSelector,
      indexes: { ...cache.indexes, ...used.indexes },
    });
  }
  return planned;
}

function joined(a: CachePlan, b: CachePlan): CachePlan {
  return {
    kind: a.kind,
    namespaces: a.namespaces && b.namespaces && [...new Set([...a.namespaces, ...b.namespaces])],
    optional: a.optional && b.optional,
    indexes: { ...a.indexes, ...b.indexes },
  };
}
