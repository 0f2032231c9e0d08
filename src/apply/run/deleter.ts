import { isMissingPath } from '../../client/requests/api-error.js';
import { isApiError, KeelsonError, type Status, TimeoutError } from '../../core/errors.js';
import type { KubeObject } from '../../core/object.js';
import { type Deletion, type DryRun, timeoutOf } from '../options.js';
import type { ApplyAction, Outcome } from '../outcome.js';
import { pollObjects, whyNotGone } from '../wait/poll-objects.js';
import type { Item } from './items.js';
import type { Run } from './run.js';

export type DeletionAction = ApplyAction | 'deleted';

export interface DeleterOptions<Action> extends Deletion {
  action: Action;
  dryRun?: DryRun | undefined;
  ignoreNotFound?: boolean | undefined;
}

/** Deletes one group of objects after another. As in kubectl, the wait comes last, so a stuck object holds up no other. */
export async function deleteInOrder<Action extends DeletionAction>(
  run: Run<Action>,
  groups: readonly (readonly Item[])[],
  deletion: DeleterOptions<Action>,
): Promise<void> {
  const deleter = new Deleter(run, deletion);
  await run.each(groups, (item) => deleter.delete(item));
  await deleter.awaitGone();
}

/** Sends deletions, and remembers them for one wait at the end. */
export class Deleter<Action extends DeletionAction> {
  readonly #run: Run<Action>;
  readonly #deletion: DeleterOptions<Action>;
  readonly #sent: Item[] = [];

  constructor(run: Run<Action>, deletion: DeleterOptions<Action>) {
    this.#run = run;
    this.#deletion = deletion;
  }

  /** With a `resourceVersion`, an object that has changed since is not deleted, and the call rejects with a conflict. */
  async delete(item: Item, resourceVersion?: string): Promise<Outcome<Action> | undefined> {
    const { kube, signal } = this.#run;
    const { action, dryRun, ignoreNotFound = true, propagationPolicy, gracePeriodSeconds } = this.#deletion;
    const { target } = item;
    if (ignoreNotFound && item.kindIs === 'pending') return undefined;
    if (dryRun === 'client') {
      await kube.resolve(target, { signal });
      return { action, object: target as KubeObject };
    }
    try {
      const options = { propagationPolicy, gracePeriodSeconds, resourceVersion, dryRun: Boolean(dryRun), signal };
      const reply = await this.#run.clientFor(item).delete(target, options);
      const held = isStatus(reply) ? undefined : reply;
      const uid = held?.metadata.uid ?? (reply as Status).details?.uid ?? target.metadata.uid;
      // A Status of Success is no proof: OpenShift gives one for a Project that is still terminating.
      this.#sent.push({ ...item, target: { ...target, metadata: { ...target.metadata, uid } } });
      return { action, object: held ?? (target as KubeObject) };
    } catch (error) {
      if (ignoreNotFound && isAbsent(error)) return undefined;
      throw error;
    }
  }

  /** Whether `awaitGone` has anything to wait for. */
  get mustWait(): boolean {
    return Boolean(this.#deletion.wait) && !this.#deletion.dryRun && this.#sent.length > 0;
  }

  /** Waits until what was deleted since the last wait is gone, if the caller has asked for a wait. */
  async awaitGone(): Promise<void> {
    if (!this.mustWait) return;
    const timeoutMs = timeoutOf(this.#deletion.wait);
    const obstacles = await pollObjects(this.#run, this.#sent.splice(0), whyNotGone, { timeoutMs });
    const hasEndedEarly = [...obstacles.values()].some(({ failed }) => failed);
    for (const [item, { reason }] of obstacles) {
      const error = hasEndedEarly
        ? new KeelsonError(`it is not known to be gone: ${reason}`)
        : new TimeoutError(`it is not gone after ${timeoutMs / 1000} s: ${reason}`);
      this.#run.fail(item, 'wait', error);
    }
  }
}

function isStatus(reply: KubeObject | Status): reply is Status {
  return reply.apiVersion === 'v1' && reply.kind === 'Status';
}

/** A conflict over the uid means that the object has gone, and that a new one has its name. */
function isAbsent(error: unknown): boolean {
  if (isApiError(error, 'Conflict')) return /\bUID\b/.test(error.message);
  return isApiError(error, 'NotFound') && !isMissingPath(error);
}
