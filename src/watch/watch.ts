import { checkOptionsOf } from '../client/check-options.js';
import type { Client } from '../client/client.js';
import type { MetadataOnly } from '../client/derived-types.js';
import type { Target } from '../client/paths.js';
import type { Kind } from '../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import type { WatchEvent, WatchOptions } from './options.js';
import { Watcher } from './watcher.js';

/**
 * Gives each object that exists as `ADDED`, and then every change, until the signal aborts or the client is closed.
 * It reconnects by itself, and reports what changed while it was away. Given an object, it watches that one alone.
 *
 * @example
 * for await (const { type, object } of watch(kube, Pod, { signal })) console.log(type, object.metadata.name);
 */
export function watch<Read = KubeObject, Input = KubeObjectInput>(
  kube: Client,
  kind: Kind<Read, Input>,
  options: WatchOptions & { metadataOnly: true },
): AsyncGenerator<WatchEvent<MetadataOnly<Read, Input>>, void>;
export function watch<Read = KubeObject>(
  kube: Client,
  kind: Kind<Read, unknown>,
  options?: WatchOptions & { metadataOnly?: false | undefined },
): AsyncGenerator<WatchEvent<Read>, void>;
export async function* watch(
  kube: Client,
  target: Target,
  options: WatchOptions = {},
): AsyncGenerator<WatchEvent<unknown>, void> {
  checkOptionsOf('watch', options);
  const watcher = new Watcher(kube, target, options);
  try {
    for await (const { changes } of watcher.updates()) {
      for (const { type, entry } of changes) {
        if (watcher.signal.aborted) return;
        yield { type, object: entry.object };
      }
    }
  } catch (error) {
    if (options.signal?.aborted !== true && !kube.closed.aborted) throw error;
  }
}
