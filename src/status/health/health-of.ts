import type { DeepReadonly, ObjectBase } from '../../core/object.js';
import { conditionsOf } from '../conditions.js';
import { whyNotReady } from '../readiness.js';

/** What `healthOf` makes of an object. */
export interface Health {
  /** `failed` means that the object cannot recover without a change, and `unknown` that nothing could be judged. */
  state: 'ready' | 'progressing' | 'failed' | 'unknown';
  /** One short line, without control characters. */
  reason: string;
}

/** Judges an object by its status. */
export function healthOf(object: DeepReadonly<ObjectBase>): Health {
  const why = whyNotReady(object);
  if (why !== undefined) return { state: why.failed ? 'failed' : 'progressing', reason: why.reason };
  const isBuiltIn = /^([^.]*|[^/]*\.k8s\.io)\/|^v1$/.test(object.apiVersion);
  if (isBuiltIn || conditionsOf(object).some(({ type }) => type === 'Ready'))
    return { state: 'ready', reason: 'it is ready' };
  return { state: 'unknown', reason: 'it has no status that tells' };
}
