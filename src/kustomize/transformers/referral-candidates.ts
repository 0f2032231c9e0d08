// Indexes for `name-references.ts`, which find the objects that a reference may mean without testing every object.
import { addToGroup } from '../../core/json/data.js';
import { type Gvk, type ResourceId, matchesGvk } from '../resource/resource-id.js';
import type { Resource } from '../resource/resource.js';

/** A resource that a reference may mean. Its ids are computed once, since no step renames anything any more. */
export interface Candidate {
  resource: Resource;
  id: ResourceId;
  previousIds: ResourceId[];
  originalNamespace: string;
}

/** With no more candidates than this, testing each is cheaper than grouping them. */
const FEW = 8;

/** What tells apart candidates that had the same name. Of the prefixes and suffixes, only the outermost counts. */
const TRAITS = {
  namespace: ({ id }: Candidate): string => id.namespace,
  originalNamespace: ({ originalNamespace }: Candidate): string => originalNamespace,
  prefixes: ({ resource }: Candidate): string => resource.prefixes.at(-1) ?? '',
  suffixes: ({ resource }: Candidate): string => resource.suffixes.at(-1) ?? '',
};
type Trait = keyof typeof TRAITS;

/**
 * The candidates of one kind that once had the same name. There are many if each tenant's overlay includes one base.
 */
export class SameNameCandidates {
  readonly all: readonly Candidate[];
  readonly #groups: Partial<Record<Trait, Map<string, Candidate[]>>> = {};

  constructor(all: readonly Candidate[]) {
    this.all = all;
  }

  /**
   * Gives the candidates whose trait has one of the values, or `pool` if that is shorter. This only saves time: the
   * caller must ensure that both lists hold every true match, and must still test each candidate.
   */
  narrow(pool: readonly Candidate[], trait: Trait, values: () => string[]): readonly Candidate[] {
    if (pool.length <= FEW) return pool;
    const groups = (this.#groups[trait] ??= groupBy(this.all, (candidate) => [TRAITS[trait](candidate)]));
    const chosen = [...new Set(values())].map((value) => groups.get(value) ?? []);
    return chosen.reduce((sum, { length }) => sum + length, 0) < pool.length ? chosen.flat() : pool;
  }
}

const NONE = new SameNameCandidates([]);

export class CandidateIndex {
  /**
   * For each original namespace, where its resources are now: `current` has their effective namespaces, and `written`
   * has their `metadata.namespace`.
   */
  readonly moves: Map<string, { current: Set<string>; written: Set<string> }> = new Map();
  readonly #byPreviousName: Map<string, Candidate[]>;
  readonly #sameName = new Map<Gvk, Map<string, SameNameCandidates>>();
  readonly #resources: readonly Resource[];
  #current: Set<string> | undefined;

  constructor(resources: readonly Resource[]) {
    this.#resources = resources;
    const candidates = resources.map((resource) => {
      const { id, previousIds } = resource;
      const originalNamespace = (previousIds[0] ?? id).namespace;
      const move = this.moves.get(originalNamespace) ?? { current: new Set<string>(), written: new Set<string>() };
      this.moves.set(originalNamespace, move);
      move.current.add(id.namespace);
      move.written.add(resource.namespace);
      return { resource, id, previousIds, originalNamespace };
    });
    this.#byPreviousName = groupBy(candidates, ({ previousIds }) => new Set(previousIds.map(({ name }) => name)));
  }

  /** Whether an object of a kind now has a name. */
  has(kind: string, name: string): boolean {
    this.#current ??= new Set(this.#resources.map((each) => `${each.kind} ${each.name}`));
    return this.#current.has(`${kind} ${name}`);
  }

  named(name: string, kind: Gvk): SameNameCandidates {
    const candidates = this.#byPreviousName.get(name);
    if (candidates === undefined) return NONE;
    const byName = this.#sameName.get(kind) ?? new Map<string, SameNameCandidates>();
    const sameName =
      byName.get(name) ??
      new SameNameCandidates(candidates.filter(({ previousIds }) => previousIds.some((id) => matchesGvk(kind, id))));
    this.#sameName.set(kind, byName.set(name, sameName));
    return sameName;
  }
}

function groupBy(
  candidates: readonly Candidate[],
  keysOf: (candidate: Candidate) => Iterable<string>,
): Map<string, Candidate[]> {
  const groups = new Map<string, Candidate[]>();
  for (const candidate of candidates) {
    for (const key of keysOf(candidate)) addToGroup(groups, key, candidate);
  }
  return groups;
}
