import { KeelsonError } from '../../core/errors.js';
import { hasSelector } from '../../core/selectors/selector.js';
import type { ApiResource } from '../client.js';
import type { DeleteCollectionOptions, DeleteOptions } from '../options.js';
import type { Target } from '../requests/paths.js';

/**
 * The `DeleteOptions` body of a request. It always has a propagation policy, since the server's default orphans a Job's
 * Pods.
 */
export function deletionBody(options: DeleteOptions, uid: string | undefined): object {
  const { resourceVersion } = options;
  return {
    propagationPolicy: options.propagationPolicy ?? 'Background',
    gracePeriodSeconds: options.gracePeriodSeconds,
    dryRun: options.dryRun ? ['All'] : undefined,
    preconditions: uid || resourceVersion ? { uid: uid || undefined, resourceVersion } : undefined,
  };
}

/**
 * Refuses arguments, such as an empty selector, with which `deleteCollection` would delete more than the caller meant.
 */
export function checkCollection(kind: Target, resource: ApiResource, options: DeleteCollectionOptions): void {
  if (!resource.namespaced && 'namespace' in options) {
    throw new KeelsonError(`a ${kind.kind} has no namespace; to delete across the cluster, give none`);
  }
  if (kind.metadata !== undefined) throw new KeelsonError('deleteCollection takes a kind, and delete takes an object');
  const selects = hasSelector(options.labelSelector, options.fieldSelector);
  if (!selects && ('labelSelector' in options || 'fieldSelector' in options)) {
    throw new KeelsonError(`the selector is empty; to delete every ${kind.kind}, give none`);
  }
}
