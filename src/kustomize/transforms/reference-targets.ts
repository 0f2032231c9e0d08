import { addToGroup } from '../../core/json/data.js';
import { type Gvk, type Identity, matchesGvk } from '../resource/identity.js';
import type { Resource } from '../resource/resource.js';

/** A resource as the target of references. Its identities are read once, since they no longer change. */
export interface Target {
  resource: Resource;
  id: Identity;
  earlierIds: Identity[];
  originalNamespace: string;
}

/** Up to this many targets are cheaper to test than to group. */
const FEW = 8;

/** What tells namesakes apart. An affix is the outermost one, or empty. */
const TRAITS = {
  namespace: ({ id }: Target): string => id.namespace,
  originalNamespace: ({ originalNamespace }: Target): string => originalNamespace,
  prefixes: ({ resource }: Target): string => resource.prefixes.at(-1) ?? '',
  suffixes: ({ resource }: Target): string => resource.suffixes.at(-1) ?? '',
};
type Trait = keyof typeof TRAITS;

/** The targets of one kind that once had one name. A base that is included for each of many tenants makes many. */
export class Namesakes {
  readonly all: readonly Target[];
  readonly #groups: Partial<Record<Trait, Map<string, Target[]>>> = {};

  constructor(all: readonly Target[]) {
    this.all = all;
  }

  /** The shorter of `pool`, and the namesakes whose trait has one of some values. Both must hold all that are sought. */
  narrow(pool: readonly Target[], trait: Trait, values: () => string[]): readonly Target[] {
    if (pool.length <= FEW) return pool;
    const groups = (this.#groups[trait] ??= groupBy(this.all, (target) => [TRAITS[trait](target)]));
    const chosen = [...new Set(values())].map((value) => groups.get(value) ?? []);
    return chosen.reduce((sum, { length }) => sum + length, 0) < pool.length ? chosen.flat() : pool;
  }
}

const NONE = new Namesakes([]);

export class TargetIndex {
  /** For each original namespace, those that its targets are in now, and those that they have written in them. */
  readonly moves: Map<string, { current: Set<string>; written: Set<string> }> = new Map();
  readonly #byEarlierName: Map<string, Target[]>;
  readonly #namesakes = new Map<Gvk, Map<string, Namesakes>>();

  constructor(resources: readonly Resource[]) {
    const targets = resources.map((resource) => {
      const { id, earlierIds } = resource;
      const originalNamespace = (earlierIds[0] ?? id).namespace;
      const move = this.moves.get(originalNamespace) ?? { current: new Set<string>(), written: new Set<string>() };
      this.moves.set(originalNamespace, move);
      move.current.add(id.namespace);
      move.written.add(resource.namespace);
      return { resource, id, earlierIds, originalNamespace };
    });
    this.#byEarlierName = groupBy(targets, ({ earlierIds }) => new Set(earlierIds.map(({ name }) => name)));
  }

  named(name: string, kind: Gvk): Namesakes {
    const targets = this.#byEarlierName.get(name);
    if (targets === undefined) return NONE;
    const byName = this.#namesakes.get(kind) ?? new Map<string, Namesakes>();
    const namesakes =
      byName.get(name) ??
      new Namesakes(targets.filter(({ earlierIds }) => earlierIds.some((id) => matchesGvk(kind, id))));
    this.#namesakes.set(kind, byName.set(name, namesakes));
    return namesakes;
  }
}

function groupBy(targets: readonly Target[], keysOf: (target: Target) => Iterable<string>): Map<string, Target[]> {
  const groups = new Map<string, Target[]>();
  for (const target of targets) {
    for (const key of keysOf(target)) addToGroup(groups, key, target);
  }
  return groups;
}
