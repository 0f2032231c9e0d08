// Health as a wait needs it: whether to go on waiting, and why.
import type { DeepReadonly, KubeObject, ObjectBase } from '../core/object.js';
import { judgeHealth } from './health/health-of.js';

/** Why an object is not ready. If it has `failed`, waiting will not help. */
export interface NotReady {
  reason: string;
  failed?: boolean;
}

/**
 * Says why an object is not ready by `healthOf`, or gives `undefined` if it is ready or its health is unknown. With
 * `getsReadyCondition`, a kind that has no rule of its own is not ready before it has a `Ready` condition.
 */
export function whyNotReady(
  object: DeepReadonly<ObjectBase>,
  { getsReadyCondition = false }: { getsReadyCondition?: boolean | undefined } = {},
): NotReady | undefined {
  const { state, reason } = judgeHealth(object, getsReadyCondition);
  if (state === 'failed') return { reason, failed: true };
  return state === 'progressing' ? { reason } : undefined;
}

/** Says why the wait for an object's deletion goes on. */
export function whyStillThere({ metadata: { finalizers } }: KubeObject): string {
  return `it still exists${finalizers === undefined ? '' : `, with the finalizers ${finalizers.join(', ')}`}`;
}
