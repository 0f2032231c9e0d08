import type { Client } from '../../client/client.js';
import { isApiError } from '../../core/errors.js';
import { isKind } from '../../core/kind.js';
import { Job } from '../../kinds/batch/v1.js';
import type { Pod } from '../../kinds/core/v1.js';
import { hasJobFinished } from '../../status/workload.js';
import { isTransient } from '../../watch/transient.js';
import type { PodGroup } from '../find-pod.js';

/**
 * Tracks the Jobs that own a group's Pods. A Job whose Pods have all ended may still start another, until the Job
 * itself finishes.
 */
export class JobTracker {
  readonly #kube: Client;
  readonly #namespace: string;
  /** The names of the unfinished Jobs, by uid. */
  readonly #unfinished = new Map<string, string>();
  readonly #finished = new Set<string>();
  /** Whether the group is one Job's, and so has no Pods to come once that has finished. */
  readonly ownsGroup: boolean = false;

  constructor(kube: Client, { namespace, owner }: PodGroup) {
    this.#kube = kube;
    this.#namespace = namespace;
    if (owner === undefined || !isKind(owner, Job)) return;
    this.ownsGroup = true;
    this.#unfinished.set(owner.metadata.uid, owner.metadata.name);
  }

  get mayStartPods(): boolean {
    return this.#unfinished.size > 0;
  }

  addOwnerOf({ metadata }: Pod): void {
    const job = metadata.ownerReferences?.find(
      (owner) => owner.apiVersion === Job.apiVersion && owner.kind === Job.kind,
    );
    if (job !== undefined && !this.#finished.has(job.uid)) this.#unfinished.set(job.uid, job.name);
  }

  /**
   * Reads the unfinished Jobs again. `onFinished` is awaited before a Job is recorded as finished, so that the caller
   * can first list that Job's last Pods.
   */
  async refresh(signal: AbortSignal, onFinished: () => Promise<void>): Promise<void> {
    try {
      const finished: string[] = [];
      for (const [uid, name] of this.#unfinished) if (await this.#hasFinished(uid, name, signal)) finished.push(uid);
      if (finished.length > 0) await onFinished();
      for (const uid of finished) {
        this.#unfinished.delete(uid);
        this.#finished.add(uid);
      }
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
  }

  /**
   * A Job that is gone, or that the user may not read, counts as finished. Its Pods alone then decide when the logs
   * end.
   */
  async #hasFinished(uid: string, name: string, signal: AbortSignal): Promise<boolean> {
    const job = await this.#kube.find(Job, { name, namespace: this.#namespace, signal }).catch((error: unknown) => {
      if (!isApiError(error, 'Forbidden')) throw error;
    });
    if (job?.metadata.uid !== uid) return true;
    return hasJobFinished(job);
  }
}
