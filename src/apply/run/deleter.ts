import { isMissingPath } from '../../client/requests/api-error.js';
import { isApiError, KeelsonError, type Status, TimeoutError } from '../../core/errors.js';
import type { KubeObject } from '../../core/object.js';
import { type Deletion, type DryRun, timeoutOf } from '../options.js';
import type { ApplyAction, Outcome } from '../outcome.js';
import type { Item } from './items.js';
import { poll, whyNotGone } from './poll.js';
import type { Run } from './run.js';

export type RemovalAction = ApplyAction | 'deleted';

export interface Removal<Action> extends Deletion {
  action: Action;
  dryRun?: DryRun | undefined;
  ignoreNotFound?: boolean | undefined;
}

/** Deletes groups of objects in turn. As with kubectl, any wait comes after the last, so a stuck object holds up none. */
export async function remove<Action extends RemovalAction>(
  run: Run<Action>,
  groups: readonly (readonly Item[])[],
  removal: Removal<Action>,
): Promise<void> {
  const remover = new Remover(run, removal);
  await run.each(groups, (item) => remover.remove(item));
  await remover.awaitGone();
}

/** Sends deletions, and remembers them for one wait at the end. */
export class Remover<Action extends RemovalAction> {
  readonly #run: Run<Action>;
  readonly #removal: Removal<Action>;
  readonly #sent: Item[] = [];

  constructor(run: Run<Action>, removal: Removal<Action>) {
    this.#run = run;
    this.#removal = removal;
  }

  /** With a `resourceVersion`, an object that has changed since is not deleted, and the call rejects with a conflict. */
  async remove(item: Item, resourceVersion?: string): Promise<Outcome<Action> | undefined> {
    const { kube, signal } = this.#run;
    const { action, dryRun, ignoreNotFound = true, propagationPolicy, gracePeriodSeconds } = this.#removal;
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
    return Boolean(this.#removal.wait) && !this.#removal.dryRun && this.#sent.length > 0;
  }

  /** Waits until what was deleted since the last wait is gone, if the caller has asked for a wait. */
  async awaitGone(): Promise<void> {
    if (!this.mustWait) return;
    const timeoutMs = timeoutOf(this.#removal.wait);
    const obstacles = await poll(this.#run, this.#sent.splice(0), whyNotGone, timeoutMs);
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

/** A conflict over the uid means that the object has gone, and a namesake has come. */
function isAbsent(error: unknown): boolean {
  if (isApiError(error, 'Conflict')) return /\bUID\b/.test(error.message);
  return isApiError(error, 'NotFound') && !isMissingPath(error);
}
