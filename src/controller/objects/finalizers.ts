import type { Client, ObjectRef } from '../../client/client.js';
import type { CallOptions } from '../../client/options.js';
import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import { ApiError, isApiError } from '../../core/errors.js';
import { qualifiedName } from '../../core/kind.js';
import type { KubeObject, ReadonlyInput } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';

/** What `addFinalizer` and `removeFinalizer` take. */
export interface FinalizerOptions extends CallOptions {
  /** The finalizer's name, such as `shop.example/cleanup`. */
  name: string;
}

/** Whether an object lists a finalizer. */
export function hasFinalizer(object: Pick<ReadonlyInput, 'metadata'>, name: string): boolean {
  return object.metadata.finalizers?.includes(name) === true;
}

/**
 * Adds a finalizer, and gives the object as it then is. The writer comes to own that one entry, and no other field.
 * An object that is being deleted can get no new finalizer, and is given as it is.
 */
export function addFinalizer<Read = KubeObject>(
  kube: Client,
  object: ObjectRef<Read, unknown>,
  options: FinalizerOptions,
): Promise<Read> {
  return changeFinalizers(kube, object, options, ({ finalizers = [], deletionTimestamp }) =>
    finalizers.includes(options.name) || deletionTimestamp !== undefined ? finalizers : [...finalizers, options.name],
  ) as Promise<Read>;
}

/** Removes a finalizer, and leaves the others. An object that is gone is no error. */
export async function removeFinalizer(
  kube: Client,
  object: ObjectRef<unknown, unknown>,
  options: FinalizerOptions,
): Promise<void> {
  try {
    await changeFinalizers(kube, object, options, ({ finalizers = [] }) =>
      finalizers.filter((name) => name !== options.name),
    );
  } catch (error) {
    if (!isApiError(error, 'NotFound')) throw error;
  }
}

/**
 * A merge patch replaces the whole list of finalizers, so it carries the resourceVersion at which the list was read.
 */
async function changeFinalizers(
  kube: Client,
  object: ObjectRef<unknown, unknown>,
  options: FinalizerOptions,
  change: (metadata: KubeObject['metadata']) => string[],
): Promise<KubeObject> {
  checkOptions('a change of finalizers', options, ['name', 'signal', 'timeoutMs']);
  const call = { signal: options.signal, timeoutMs: options.timeoutMs };
  return retryOnConflict<KubeObject>(call.signal, async () => {
    const live = await kube.get(object as KubeObject, call);
    const { uid, resourceVersion, finalizers: before = [] } = live.metadata;
    if ((object.metadata.uid || uid) !== uid) {
      const message = `${qualifiedName(live)} is gone, and another object has its name`;
      throw new ApiError({ status: 'Failure', code: 404, reason: 'NotFound', message });
    }
    const finalizers = change(live.metadata);
    if (finalizers.length === before.length) return () => live;
    return () => kube.patch(live, { ...call, merge: { metadata: { resourceVersion, finalizers } } });
  });
}
