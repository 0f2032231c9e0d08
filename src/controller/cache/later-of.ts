import { isBefore } from '../../watch/reflector/reflector.js';
import type { Cached } from './plan.js';

/** `known`, unless `cached` is a later state of the same object. */
export function laterOf(known: Cached, cached: Cached | undefined): Cached {
  const { uid, resourceVersion } = known.metadata;
  return cached?.metadata.uid === uid && isBefore(resourceVersion, cached.metadata.resourceVersion) ? cached : known;
}
