import { NO_NAMESPACE } from './resource-id.js';
import type { Resource } from './resource.js';

/** If no more resources than this share a name, testing each is cheaper than indexing them by namespace. */
const FEW = 8;

/** One lookup table. It is filled on demand, and so far covers the first `count` resources of the list. */
interface View {
  count: number;
  byKey: Map<string, Resource[]>;
  keysOf: (resource: Resource) => string[];
}

/**
 * Finds resources by their current name or any previous one, so that a build with a patch for each of many objects does
 * not take quadratic time. The index follows one list at a time. Whoever renames, moves or removes a resource in that
 * list must call `renamed`, `remove` or `reset`.
 */
export class NameIndex {
  #indexed: readonly Resource[] = [];
  readonly #views = new Map<string, View>();
  readonly #removed = new Set<Resource>();

  /**
   * Candidates for a name, in the list's order, including resources that were appended since the last call. `namespace`
   * is only a hint to narrow the result, so the caller must still check each candidate's id.
   */
  find(resources: readonly Resource[], name: string, namespace: string = ''): readonly Resource[] {
    return this.#find(resources, '', name, namespace, (resource) => [...resource.allNames]);
  }

  /**
   * As `find`, but a dot in the name matches any character, as it does in a patch's `target`. Patterns of the same
   * length with dots at the same positions share one lookup table.
   */
  findDotted(resources: readonly Resource[], pattern: string, namespace: string): readonly Resource[] {
    if (!pattern.includes('.')) return this.find(resources, pattern, namespace);
    const masked = (name: string): string[] => {
      const characters = Array.from(name, (character, index) => (pattern[index] === '.' ? '.' : character));
      return characters.length === pattern.length ? [characters.join('')] : [];
    };
    const shape = pattern.replace(/[^.]/g, '-');
    return this.#find(resources, shape, pattern, namespace, (resource) => [...resource.allNames].flatMap(masked));
  }

  /** Removes a resource from the list and from the index. This is cheaper than `reset`. */
  remove(resources: Resource[], resource: Resource): void {
    const index = resources.indexOf(resource);
    resources.splice(index, 1);
    if (resources !== this.#indexed) return;
    this.#removed.add(resource);
    for (const view of this.#views.values()) if (index < view.count) view.count--;
  }

  /** Indexes a resource's new name or namespace. This is cheaper than `reset`. The former name may still find it. */
  renamed(resources: readonly Resource[], resource: Resource): void {
    if (resources !== this.#indexed) this.reset();
    for (const [title, { count, byKey, keysOf }] of this.#views) {
      const added = keysOf(resource).filter((key) => byKey.get(key)?.includes(resource) !== true);
      // If other resources have the new key, the table is rebuilt, so that they stay in the list's order.
      if (count < this.#indexed.length || added.some((key) => byKey.has(key))) this.#views.delete(title);
      else for (const key of added) byKey.set(key, [resource]);
    }
  }

  reset(): void {
    this.#views.clear();
    this.#removed.clear();
  }

  #find(
    resources: readonly Resource[],
    shape: string,
    name: string,
    namespace: string,
    namesOf: (resource: Resource) => string[],
  ): readonly Resource[] {
    if (resources !== this.#indexed) this.reset();
    this.#indexed = resources;
    let found = this.#view(shape, namesOf).get(name) ?? [];
    if (found.length > FEW && namespace !== '' && namespace !== NO_NAMESPACE) {
      const keysOf = (resource: Resource): string[] =>
        [resource.namespace || 'default', ...resource.previousIds.map((id) => id.namespace)].flatMap((each) =>
          namesOf(resource).map((other) => `${each}\0${other}`),
        );
      found = this.#view(`${shape} by namespace`, keysOf).get(`${namespace}\0${name}`) ?? [];
    }
    return this.#removed.size === 0 ? found : found.filter((resource) => !this.#removed.has(resource));
  }

  #view(title: string, keysOf: (resource: Resource) => string[]): Map<string, Resource[]> {
    const view = this.#views.get(title) ?? { count: 0, byKey: new Map<string, Resource[]>(), keysOf };
    this.#views.set(title, view);
    for (; view.count < this.#indexed.length; view.count++) {
      const resource = this.#indexed[view.count]!;
      for (const key of keysOf(resource)) {
        const group = view.byKey.get(key);
        if (group === undefined) view.byKey.set(key, [resource]);
        else if (group.at(-1) !== resource) group.push(resource);
      }
    }
    return view.byKey;
  }
}
