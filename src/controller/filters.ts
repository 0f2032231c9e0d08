import type { CachedEvent } from '../watch/informer/types.js';

/**
 * A controller's `filter` that passes over changes to status, labels and annotations, such as its own writes of status.
 * The server raises `generation` when the spec changes or a deletion begins. A kind that has none always passes.
 *
 * @example
 * await runController(kube, { for: Widget, filter: generationChanged, reconcile });
 */
export function generationChanged({
  object,
  previous,
}: CachedEvent<{ readonly metadata: { readonly generation?: number } }>): boolean {
  return object.metadata.generation === undefined || object.metadata.generation !== previous?.metadata.generation;
}
