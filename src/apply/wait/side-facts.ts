// What a wait must know of an object, and cannot read from the object itself.
import type { Client } from '../../client/client.js';
import { isApiError, isKeelsonError } from '../../core/errors.js';
import { valueAt } from '../../core/json/field-path.js';
import { groupKindOf } from '../../core/kind.js';
import type { KubeObject } from '../../core/object.js';
import { getsReadyCondition } from '../../watch/wait/ready-condition.js';
import { kindKey } from '../run/items.js';

const EVENT = { apiVersion: 'v1', kind: 'Event' };
const STORAGE_CLASS = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass' };
/** The scheduler sets this annotation on a claim once a Pod uses it. Provisioning starts then. */
const SELECTED_NODE = 'volume.kubernetes.io/selected-node';
/** How long an answer that may still change is reused. */
const FRESH_MS = 2000;
const TIMEOUT_MS = 5000;

export class SideFacts {
  readonly #kube: Client;
  readonly #signal: AbortSignal;
  readonly #answers = new Map<string, { answer: Promise<unknown>; expiresAt: number }>();

  constructor(kube: Client, signal: AbortSignal) {
    this.#kube = kube;
    this.#signal = signal;
  }

  /** Whether the CRD of an object prints a Ready column. After a failure, the CRD is soon read again. */
  getsReadyCondition(object: KubeObject): Promise<boolean> {
    const key = kindKey(object);
    return this.#remember(key, Infinity, () =>
      getsReadyCondition(this.#kube, object, this.#signal).catch((error: unknown) => {
        this.#answers.get(key)!.expiresAt = performance.now() + FRESH_MS;
        throw error;
      }),
    );
  }

  async hasStatusSubresource(object: KubeObject): Promise<boolean> {
    return (await this.#kube.resolve(object, { signal: this.#signal })).subresources.includes('status');
  }

  /** Whether an object is a claim that will not be bound before a Pod uses it. Without evidence, the answer is no. */
  async awaitsFirstConsumer(claim: KubeObject): Promise<boolean> {
    const { annotations, deletionTimestamp } = claim.metadata;
    const name =
      annotations?.['volume.beta.kubernetes.io/storage-class'] ?? valueAt(claim, ['spec', 'storageClassName']);
    if (groupKindOf(claim) !== 'PersistentVolumeClaim' || typeof name !== 'string' || name === '') return false;
    if (deletionTimestamp || annotations?.[SELECTED_NODE] || valueAt(claim, ['spec', 'volumeName'])) return false;
    const storageClass = await this.#lookUp(`class ${name}`, (options) =>
      this.#kube.get(STORAGE_CLASS, { name, ...options }),
    );
    if (storageClass !== undefined) return storageClass['volumeBindingMode'] === 'WaitForFirstConsumer';
    return this.#hasEvent(claim, 'WaitForFirstConsumer');
  }

  /** Whether the Job controller has reported that a Job completed, which outlasts the Job. */
  hasCompleted(job: KubeObject): Promise<boolean> {
    return this.#hasEvent(job, 'Completed', `,involvedObject.uid=${job.metadata.uid}`);
  }

  async #hasEvent({ kind, metadata: { namespace, uid } }: KubeObject, reason: string, narrower = ''): Promise<boolean> {
    const fieldSelector = `involvedObject.kind=${kind},reason=${reason}${narrower}`;
    const events = await this.#lookUp(`${namespace} ${fieldSelector}`, (options) =>
      this.#kube.list(EVENT, { namespace, fieldSelector, ...options }),
    );
    return (events?.items ?? []).some((event) => valueAt(event, ['involvedObject', 'uid']) === uid);
  }

  /** Gives `undefined` where a read fails. One that is forbidden is not tried again. */
  #lookUp<Answer>(
    key: string,
    read: (options: { signal: AbortSignal; timeoutMs: number }) => Promise<Answer>,
  ): Promise<Answer | undefined> {
    return this.#remember(key, FRESH_MS, () =>
      read({ signal: this.#signal, timeoutMs: TIMEOUT_MS }).catch((error: unknown) => {
        if (this.#signal.aborted || !isKeelsonError(error)) throw error;
        if (isApiError(error, 'Forbidden')) this.#answers.get(key)!.expiresAt = Infinity;
        return undefined;
      }),
    );
  }

  #remember<Answer>(key: string, forMs: number, ask: () => Promise<Answer>): Promise<Answer> {
    if ((this.#answers.get(key)?.expiresAt ?? -1) < performance.now())
      this.#answers.set(key, { answer: ask(), expiresAt: performance.now() + forMs });
    return this.#answers.get(key)!.answer as Promise<Answer>;
  }
}
