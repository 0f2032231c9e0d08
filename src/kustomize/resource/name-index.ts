import { NO_NAMESPACE } from './resource-id.js';
import type { Resource } from './resource.js';

/** Up to this many namesakes are cheaper to test than to index by namespace. */
const FEW = 8;

/** The resources that have each key, among the first `count` of the list. */
interface View {
  count: number;
  byKey: Map<string, Resource[]>;
  keysOf: (resource: Resource) => string[];
}

/**
 * Finds resources by any name that they have had, so that a patch for each of many objects costs no search through
 * them all. It describes one list, and must be told when a name or a namespace in that list may have changed.
 */
export class NameIndex {
  #indexed: readonly Resource[] = [];
  readonly #views = new Map<string, View>();
  readonly #removed = new Set<Resource>();

  /**
   * In the list's order. Resources that were appended since the last call are taken in. With `namespace`, it may leave
   * out those that were never in that one.
   */
  find(resources: readonly Resource[], name: string, namespace: string = ''): readonly Resource[] {
    return this.#find(resources, '', name, namespace, (resource) => [...resource.allNames]);
  }

  /** The same for a name in which a dot stands for any character. Names with dots in the same places share a view. */
  findDotted(resources: readonly Resource[], pattern: string, namespace: string): readonly Resource[] {
    if (!pattern.includes('.')) return this.find(resources, pattern, namespace);
    const masked = (name: string): string[] => {
      const characters = Array.from(name, (character, index) => (pattern[index] === '.' ? '.' : character));
      return characters.length === pattern.length ? [characters.join('')] : [];
    };
    const shape = pattern.replace(/[^.]/g, '-');
    return this.#find(resources, shape, pattern, namespace, (resource) => [...resource.allNames].flatMap(masked));
  }

  /** Takes a resource out of a list, at less cost than a reset. */
  remove(resources: Resource[], resource: Resource): void {
    const index = resources.indexOf(resource);
    resources.splice(index, 1);
    if (resources !== this.#indexed) return;
    this.#removed.add(resource);
    for (const view of this.#views.values()) if (index < view.count) view.count--;
  }

  /** Takes in a resource's new name or namespace, at less cost than a reset. It may still be found by a former one. */
  renamed(resources: readonly Resource[], resource: Resource): void {
    if (resources !== this.#indexed) this.reset();
    for (const [title, { count, byKey, keysOf }] of this.#views) {
      const added = keysOf(resource).filter((key) => byKey.get(key)?.includes(resource) !== true);
      // Only a new pass can tell its place among namesakes.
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
