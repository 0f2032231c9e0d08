import { appliedBy } from '../../apply/managed-fields.js';
import type { Client } from '../../client/client.js';
import { addToGroup } from '../../core/json/data.js';
import { controllerOf } from '../../core/object.js';
import type { KindCache } from '../cache/kind-cache.js';
import { type Cached, idOf } from '../cache/plan.js';
import { type ChildRef, refOf } from './apply-child.js';

type ByOwnerUid = Map<string, ChildRef[]>;

/**
 * Finds the children that an earlier process applied, and that a cache's selectors hide. One list of metadata for each
 * kind and namespace serves all owners, since the controller remembers what it applies from then on.
 */
export class HiddenChildren {
  readonly #kube: Client;
  readonly #fieldManager: string;
  /** Absent if replicas split the work: an owner may then come from another replica at any time, with new children. */
  readonly #lists: Map<string, Promise<ByOwnerUid>> | undefined;

  constructor(kube: Client, fieldManager: string, isSharded: boolean) {
    this.#kube = kube;
    this.#fieldManager = fieldManager;
    this.#lists = isSharded ? undefined : new Map();
  }

  async of({ metadata: { uid, namespace } }: Cached, owned: readonly KindCache[]): Promise<ChildRef[]> {
    const lists = owned.flatMap((cache) => {
      if (!cache.isFiltered || cache.resource === undefined) return [];
      if (!cache.resource.namespaced) return namespace === undefined ? [this.#shared(cache, undefined)] : [];
      if (namespace !== undefined) return cache.covers(namespace) ? [this.#shared(cache, namespace)] : [];
      return (cache.plan.namespaces ?? [undefined]).map((each) => this.#shared(cache, each));
    });
    return (await Promise.all(lists)).flatMap((byOwner) => byOwner.get(uid) ?? []);
  }

  #shared(cache: KindCache, namespace: string | undefined): Promise<ByOwnerUid> {
    const key = `${idOf(cache.kind)}/${namespace ?? ''}`;
    const list =
      this.#lists?.get(key) ??
      this.#list(cache, namespace).catch((error: unknown) => {
        this.#lists?.delete(key);
        throw error;
      });
    this.#lists?.set(key, list);
    return list;
  }

  async #list({ kind }: KindCache, namespace: string | undefined): Promise<ByOwnerUid> {
    const byOwner: ByOwnerUid = new Map();
    const place = namespace === undefined ? { allNamespaces: true } : { namespace };
    for await (const object of this.#kube.iterate(kind, { ...place, metadataOnly: true })) {
      const owner = controllerOf(object);
      if (owner && appliedBy(object, this.#fieldManager)) addToGroup(byOwner, owner.uid, refOf(object));
    }
    return byOwner;
  }
}
