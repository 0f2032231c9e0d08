import type { Resource } from './resource.js';

/**
 * Finds resources by any name that they have had, so that a patch for each of many objects costs no search through
 * them all. It describes one list, and must be told when a name in that list may have changed.
 */
export class NameIndex {
  #indexed: readonly Resource[] | undefined;
  #count = 0;
  readonly #byName = new Map<string, Resource[]>();

  /** In the list's order. Resources that were appended since the last call are taken in. */
  find(resources: readonly Resource[], name: string): readonly Resource[] {
    if (resources !== this.#indexed) {
      this.#indexed = resources;
      this.#count = 0;
      this.#byName.clear();
    }
    for (; this.#count < resources.length; this.#count++) {
      const resource = resources[this.#count]!;
      for (const each of resource.allNames) {
        if (this.#byName.get(each)?.push(resource) === undefined) this.#byName.set(each, [resource]);
      }
    }
    return this.#byName.get(name) ?? [];
  }

  reset(): void {
    this.#indexed = undefined;
  }
}
