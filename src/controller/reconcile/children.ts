import { encodedSecret } from '../../apply/edit/secret-text.js';
import { copyOf } from '../../client/copy-of.js';
import { KeelsonError } from '../../core/errors.js';
import { compareBytewise } from '../../core/json/data.js';
import { toJson } from '../../core/json/to-json.js';
import { checkKind, type Kind, qualifiedName } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput, ReadonlyInput } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import type { KindCache } from '../cache/kind-cache.js';
import { idOf } from '../cache/plan.js';
import { listed } from '../check-options.js';
import { ownedBy } from '../objects/owners.js';
import { applyChild, childKeyOf, type ChildRef, digestOf, type Parent } from './apply-child.js';
import type { ApplyChildrenOptions, Child } from './context.js';
import { isKept, type KeptChild } from './keep.js';
import { cachedChildrenOf } from './prune-children.js';

interface Prepared {
  child: KubeObjectInput & ChildRef;
  cache: KindCache;
}

/** The calls of `applyChildren` in one run. */
export class GivenChildren {
  readonly #parent: Parent;
  readonly #owned: readonly KindCache[];
  /** The digest of each child that was applied, by `childKeyOf`. */
  readonly #digests = new Map<string, string>();
  readonly #kept = new Set<string>();
  /** The calls take turns. It resolves, after the last, to whether all have succeeded. */
  #turns: Promise<boolean> | undefined;
  #hasEnded = false;

  constructor(parent: Parent, owned: readonly KindCache[]) {
    this.#parent = parent;
    this.#owned = owned;
  }

  /** Copies of the owner's cached children of one kind, oldest first. */
  cached(kind: Kind<unknown, unknown>): KubeObject[] {
    const cache = this.#cacheOf(kind, 'children');
    if (cache.plan.metadataOnly === true)
      throw new KeelsonError(`only the metadata of ${idOf(kind)} is cached; use kube.list`);
    const orderOf = ({ metadata }: KubeObject): string => `${metadata.creationTimestamp} ${metadata.name}`;
    const { owner } = this.#parent;
    return cachedChildrenOf(owner, [cache])
      .filter(({ metadata }) => metadata.namespace === (owner.metadata.namespace ?? metadata.namespace))
      .map((child): KubeObject => copyOf(child))
      .sort((a, b) => compareBytewise(orderOf(a), orderOf(b)));
  }

  async apply(children: readonly Child[], options: ApplyChildrenOptions = {}): Promise<(KubeObject | undefined)[]> {
    if (this.#hasEnded) throw new KeelsonError('the reconcile has ended, so it can no longer apply children');
    const earlier = this.#turns ?? Promise.resolve(true);
    const applied = earlier.then(() => this.#applyAll(children, options));
    this.#turns = applied.then(
      () => earlier,
      () => false,
    );
    return applied;
  }

  /**
   * Waits for the calls that are under way, and gives the keys of all the children that the run wants. It gives
   * `undefined` if those are not known, because there was no call or one has failed.
   */
  async end(): Promise<ReadonlySet<string> | undefined> {
    this.#hasEnded = true;
    return (await this.#turns) === true ? new Set([...this.#digests.keys(), ...this.#kept]) : undefined;
  }

  /** Every child is checked before the first is written. */
  async #applyAll(children: readonly Child[], options: ApplyChildrenOptions): Promise<(KubeObject | undefined)[]> {
    checkOptions('applyChildren', options, ['adopt'], { adopt: [true, false] });
    const prepared: (Prepared | KeptChild | undefined)[] = [];
    const digests = new Map<string, string>();
    for (const given of listed('children', children)) {
      if (given && isKept(given)) {
        this.#kept.add(await this.#keyOf(given));
        prepared.push(given);
        continue;
      }
      const next = given ? await this.#prepare(given) : undefined;
      prepared.push(next);
      if (next === undefined) continue;
      const [key, digest] = [childKeyOf(next.child), digestOf(next.child)];
      // Each run would change such a child twice, and so cause the next run.
      if ((digests.get(key) ?? this.#digests.get(key) ?? digest) !== digest) {
        throw new KeelsonError(`${qualifiedName(next.child)} is given twice in one run, with different content`);
      }
      digests.set(key, digest);
    }

    const live: (KubeObject | undefined)[] = [];
    for (const each of prepared) {
      if (each === undefined || isKept(each)) {
        live.push(each?.kept as KubeObject | undefined);
        continue;
      }
      live.push(await applyChild(this.#parent, each.child, each.cache, options.adopt === true));
      this.#digests.set(childKeyOf(each.child), digests.get(childKeyOf(each.child))!);
    }
    return live;
  }

  #cacheOf(given: Kind<unknown, unknown>, caller: string): KindCache {
    const id = idOf(checkKind(given));
    const cache = this.#owned.find(({ kind }) => idOf(kind) === id);
    if (cache === undefined) throw new KeelsonError(`${caller} was given a ${id}; add that kind to "owns"`);
    return cache;
  }

  async #keyOf({ kept }: KeptChild): Promise<string> {
    const { namespaced } = await this.#cacheOf(kept, 'keep').open();
    const { name, namespace } = kept.metadata ?? {};
    const place = namespace || this.#parent.owner.metadata.namespace;
    if (!name) throw new KeelsonError(`keep was given a ${kept.kind} with no metadata.name`);
    if (namespaced && !place) throw new KeelsonError(`keep was given ${qualifiedName(kept)}, which needs a namespace`);
    const { apiVersion, kind } = kept;
    return childKeyOf({ apiVersion, kind, metadata: { name, namespace: namespaced ? place : undefined } });
  }

  async #prepare(given: ReadonlyInput): Promise<Prepared> {
    const { owner } = this.#parent;
    const cache = this.#cacheOf(given, 'applyChildren');
    if (!given.metadata?.name) throw new KeelsonError(`applyChildren was given a ${given.kind} with no metadata.name`);

    const { namespaced } = await cache.open();
    const refusal = `${qualifiedName(owner)} cannot own ${qualifiedName(given)}`;
    if (!namespaced && owner.metadata.namespace !== undefined) {
      throw new KeelsonError(`${refusal}, which is cluster-wide; apply it with kube, and delete it in a finalizer`);
    }
    // A server-side apply would leave a key in `data` after it has gone from `stringData`.
    const child = encodedSecret(toJson(ownedBy(owner, given)) as unknown as KubeObjectInput);
    const { metadata } = child;
    // A child may be a changed copy of an object that was read.
    for (const field of ['uid', 'resourceVersion', 'managedFields'] as const) delete metadata[field];
    if (!namespaced) delete metadata.namespace;
    else if (!metadata.namespace) throw new KeelsonError(`${refusal}, which needs a namespace`);
    else if (!cache.covers(metadata.namespace)) {
      throw new KeelsonError(`${refusal}: ${idOf(given)} is not watched in ${metadata.namespace}`);
    }
    return { child: child as Prepared['child'], cache };
  }
}
