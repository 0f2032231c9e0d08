import type { Client } from '../client/client.js';
import { checkOptionsOf } from '../client/check-options.js';
import type { SelectOptions } from '../client/options.js';
import type { Target } from '../client/paths.js';
import { AbortScope } from '../core/abort.js';
import type { Kind } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { Watcher, type WatchEvent } from './watcher.js';

/**
 * Gives each object that exists as `ADDED`, and then every change, until the signal aborts or the client is closed.
 * It reconnects by itself, and reports what changed while it was away. Given an object, it watches that one alone.
 *
 * @example
 * for await (const { type, object } of watch(kube, Pod, { signal })) console.log(type, object.metadata.name);
 */
export async function* watch<Read = KubeObject>(
  kube: Client,
  kind: Kind<Read, unknown>,
  options: SelectOptions = {},
): AsyncGenerator<WatchEvent<Read>, void> {
  checkOptionsOf('watch', options);
  const scope = new AbortScope(options.signal, kube.closed);
  const fieldSelector = narrowToName((kind as Target).metadata?.name, options.fieldSelector);
  try {
    for await (const event of new Watcher(kube, kind, { ...options, fieldSelector, signal: scope.signal }).events()) {
      if (scope.signal.aborted) return;
      if (event.type !== 'SYNCED') yield event as WatchEvent<Read>;
    }
  } catch (error) {
    if (!scope.signal.aborted) throw error;
  } finally {
    scope.release();
  }
}

/** Adds a name, if there is one, to a field selector. */
export function narrowToName(name: string | undefined, fieldSelector?: string): string | undefined {
  if (name === undefined) return fieldSelector;
  return `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}${fieldSelector ? `,${fieldSelector}` : ''}`;
}
