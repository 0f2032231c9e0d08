import { refusePromise } from '../../core/async/guarded-call.js';
import { KeelsonError, messageOf } from '../../core/errors.js';
import { meetsAll, requirementsOf, type Selector } from '../../core/selectors/selector.js';
import { didYouMean } from '../../core/suggest.js';
import type { Change, Entry } from '../reflector/store.js';

/** Names one object of a known kind. An object's `metadata` will do. */
export interface ObjectKey {
  readonly name: string;
  readonly namespace?: string | undefined;
}

/** An object, or its name and namespace. */
export type KeyOrObject = ObjectKey | { readonly metadata: ObjectKey };

/** Copies the name and namespace, so that the key does not keep the whole object in memory. */
export function keyIn(named: KeyOrObject): ObjectKey {
  const { name, namespace } = (named as { metadata?: ObjectKey } | undefined)?.metadata ?? (named as ObjectKey) ?? {};
  if (typeof name !== 'string') throw new KeelsonError('expected an object, or its { name, namespace }');
  return namespace === undefined ? { name } : { name, namespace };
}

/** Narrows a list of cached objects. */
export interface CacheFilter {
  /** By default every namespace that is cached. */
  namespace?: string | undefined;
  /** Such as `'tier=web'` or `{ tier: 'web' }`. */
  labelSelector?: Selector | undefined;
}

/** For each index, a function that gives the keys under which an object is found: one, several or none. */
export interface Indexes<Item> {
  readonly [name: string]: (object: Item) => string | readonly (string | undefined)[] | undefined;
}

interface Index<Item> {
  keysFor: Indexes<Item>[string];
  entries: Map<string, Set<Entry<Item>>>;
  /** The keys of each entry, remembered for its removal: a user's function may not give the same keys twice. */
  keys: Map<Entry<Item>, readonly string[]>;
}

/**
 * client-go's indexer: the cached objects, by namespace and name, and by a user's own keys. A key with no object takes
 * no memory.
 */
export class Indexer<Item> {
  readonly #namespaces = new Map<string, Map<string, Entry<Item>>>();
  readonly #indexes = new Map<string, Index<Item>>();
  readonly #onError: (thrown: unknown) => void;
  size = 0;

  constructor(indexes: Indexes<Item>, onError: (thrown: unknown) => void) {
    this.#onError = onError;
    for (const [name, keysFor] of Object.entries(indexes)) {
      if (typeof keysFor !== 'function') throw new KeelsonError(`the index "${name}" must be a function`);
      this.#indexes.set(name, { keysFor, entries: new Map(), keys: new Map() });
    }
  }

  apply({ type, entry, previous }: Change<Item>): void {
    if (previous !== undefined) this.#unindex(previous);
    const names = this.#namespaces.get(entry.namespace) ?? new Map<string, Entry<Item>>();
    this.size -= names.size;
    if (type === 'DELETED') names.delete(entry.name);
    else names.set(entry.name, entry);
    this.size += names.size;
    if (names.size === 0) this.#namespaces.delete(entry.namespace);
    else this.#namespaces.set(entry.namespace, names);
    if (type !== 'DELETED') this.#index(entry);
  }

  get(namespace: string, name: string): Item | undefined {
    return this.#namespaces.get(namespace)?.get(name)?.object;
  }

  list({ namespace, labelSelector }: CacheFilter): Item[] {
    const requirements = labelSelector === undefined ? [] : requirementsOf(labelSelector);
    const objects: Item[] = [];
    for (const names of namespace === undefined ? this.#namespaces.values() : [this.#namespaces.get(namespace)]) {
      for (const { labels, object } of names?.values() ?? []) if (meetsAll(requirements, labels)) objects.push(object);
    }
    return objects;
  }

  byIndex(name: string, key: string): Item[] {
    const index = this.#indexes.get(name);
    if (index === undefined) {
      throw new KeelsonError(`there is no index "${name}"${didYouMean(name, [...this.#indexes.keys()])}`);
    }
    return Array.from(index.entries.get(key) ?? [], ({ object }) => object);
  }

  #index(entry: Entry<Item>): void {
    for (const [name, index] of this.#indexes) {
      const keys = this.#keysOf(entry, name, index);
      if (keys.length > 0) index.keys.set(entry, keys);
      for (const key of keys) index.entries.set(key, (index.entries.get(key) ?? new Set()).add(entry));
    }
  }

  #keysOf(entry: Entry<Item>, name: string, { keysFor }: Index<Item>): string[] {
    try {
      const keys = [refusePromise(keysFor(entry.object), name)].flat().filter((key) => key !== undefined);
      if (keys.some((key) => typeof key !== 'string')) throw new KeelsonError('a key must be a string');
      return keys;
    } catch (cause) {
      this.#onError(new KeelsonError(`the index "${name}" failed on ${entry.name}: ${messageOf(cause)}`, { cause }));
      return [];
    }
  }

  #unindex(entry: Entry<Item>): void {
    for (const { entries, keys } of this.#indexes.values()) {
      for (const key of keys.get(entry) ?? []) {
        const found = entries.get(key);
        found?.delete(entry);
        if (found?.size === 0) entries.delete(key);
      }
      keys.delete(entry);
    }
  }
}
