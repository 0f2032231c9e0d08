import { isMissingPath } from '../client/api-error.js';
import { isApiError, KeelsonError, type Status, TimeoutError } from '../core/errors.js';
import type { KubeObject } from '../core/object.js';
import type { Item } from './items.js';
import { type Deletion, type DryRun, timeoutOf } from './options.js';
import type { ApplyAction, Outcome } from './outcome.js';
import { poll, whyNotGone } from './poll.js';
import type { Run } from './run.js';

interface Removal<Action> extends Deletion {
  action: Action;
  dryRun?: DryRun | undefined;
  ignoreNotFound?: boolean | undefined;
}

/** Deletes groups of objects in turn. As with kubectl, any wait comes after the last, so a stuck object holds up none. */
export async function remove<Action extends ApplyAction | 'deleted'>(
  run: Run<Action>,
  groups: readonly (readonly Item[])[],
  { action, dryRun, ignoreNotFound = true, wait, propagationPolicy, gracePeriodSeconds }: Removal<Action>,
): Promise<void> {
  const options = { propagationPolicy, gracePeriodSeconds, dryRun: Boolean(dryRun), signal: run.signal };
  const lingering: Item[] = [];
  const removeOne = async (item: Item): Promise<Outcome<Action> | undefined> => {
    const { target } = item;
    if (ignoreNotFound && item.kindIs === 'pending') return undefined;
    if (dryRun === 'client') {
      await run.kube.resolve(target, { signal: run.signal });
      return { action, object: target as KubeObject };
    }
    try {
      const reply = await run.kube.delete(target, options);
      const held = isStatus(reply) ? undefined : reply;
      const uid = held?.metadata.uid ?? (reply as Status).details?.uid;
      const isGone = isStatus(reply) && reply.status === 'Success';
      if (!isGone) lingering.push({ ...item, target: { ...target, metadata: { ...target.metadata, uid } } });
      return { action, object: held ?? (target as KubeObject) };
    } catch (error) {
      if (ignoreNotFound && isAbsent(error)) return undefined;
      throw error;
    }
  };
  await run.each(groups, removeOne, action === 'pruned' ? 'prune' : undefined);
  if (!wait || dryRun) return;

  const timeoutMs = timeoutOf(wait);
  const obstacles = await poll(run, lingering, whyNotGone, timeoutMs);
  const hasEndedEarly = [...obstacles.values()].some(({ failed }) => failed);
  for (const [item, { reason }] of obstacles) {
    const error = hasEndedEarly
      ? new KeelsonError(`it is not known to be gone: ${reason}`)
      : new TimeoutError(`it is not gone after ${timeoutMs / 1000} s: ${reason}`);
    run.fail(item, 'wait', error);
  }
}

function isStatus(reply: KubeObject | Status): reply is Status {
  return reply.apiVersion === 'v1' && reply.kind === 'Status';
}

/** A conflict over the uid means that the object has gone, and a namesake has come. */
function isAbsent(error: unknown): boolean {
  if (isApiError(error, 'Conflict')) return /\bUID\b/.test(error.message);
  return isApiError(error, 'NotFound') && !isMissingPath(error);
}
