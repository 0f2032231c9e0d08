import type { SequenceNode, YamlNode } from '../../yaml/nodes.js';
import type { PatchEffects } from '../effects/patch-effects.js';
import type { Resource } from '../resource/resource.js';
import { BUILT_IN_KINDS } from '../tables/built-in-kinds.js';
import { suspectEnvOrder } from './env-order.js';
import { mayBeIgnored, suspectIgnoredItems } from './ignored-items.js';
import { suspectInitOrder } from './init-order.js';
import { suspectReplacedList } from './replaced-lists.js';
import type { Suspicions } from './suspicions.js';

/** Follows one strategic merge patch into one object, and notes what it may lose. */
export class MergeObserver {
  readonly effects: PatchEffects;
  readonly #resource: Resource;
  readonly #suspicions: Suspicions;
  readonly #isBuiltIn: boolean;

  constructor(resource: Resource, patch: YamlNode, suspicions: Suspicions, effects: PatchEffects) {
    this.effects = effects;
    this.#resource = resource;
    this.#suspicions = suspicions;
    this.#isBuiltIn = BUILT_IN_KINDS.has(`${resource.apiVersion} ${resource.kind}`);
    suspicions.mergePatches.add(patch.source);
    suspicions.noteDonor(resource, patch);
  }

  /** Called before the items of a patch are merged into the list under `key`. The result is to be called afterwards. */
  merging(key: string, list: SequenceNode, patch: SequenceNode, keys: readonly string[]): (() => void) | undefined {
    const suspectOrder = key === 'env' ? suspectEnvOrder : key === 'initContainers' ? suspectInitOrder : undefined;
    if (suspectOrder === undefined && !patch.items.some((item) => mayBeIgnored(item, keys))) return undefined;
    const about = this.#suspicions.about(this.#resource);
    const checkItems = suspectIgnoredItems(list, patch, keys, about);
    const checkOrder = suspectOrder?.(list, patch, about);
    return () => {
      checkItems();
      checkOrder?.();
    };
  }

  /** Called when a list that has no merge keys is replaced by the patch's. */
  replacing(key: string, list: SequenceNode, patch: SequenceNode): void {
    this.effects.mergedItems(list.items, patch.items);
    // The API server replaces a built-in kind's unkeyed lists too, and their items are mostly small values. A claim
    // template is a whole object, which authors patch for its size alone.
    if (!this.#isBuiltIn || key === 'volumeClaimTemplates')
      suspectReplacedList(list, patch, key, this.#suspicions.about(this.#resource));
  }

  /** Called when `$patch: replace` gives a list its whole content, in the author's own order. */
  rewriting(list: SequenceNode): void {
    this.#suspicions.byObject.get(this.#resource)?.forget(list);
  }
}
