// Leader election on a Lease, as client-go's `leaderelection` package does it: acquire, renew and release.
import type { Client } from '../../client/client.js';
import type { CallOptions } from '../../client/options.js';
import { AbortScope, checkOnRead } from '../../core/async/abort.js';
import { retryOnConflict } from '../../core/async/retry-on-conflict.js';
import { sleep } from '../../core/async/sleep.js';
import { asError, isApiError } from '../../core/errors.js';
import { Lease, type LeaseSpec } from '../../kinds/coordination.k8s.io/v1.js';
import { reportRetried } from '../../watch/report-error.js';
import { isWorthWaitingFor } from '../../watch/transient.js';
import { LeaseLostError } from '../errors.js';
import type { LeaseTerms } from './lease-terms.js';

/**
 * One candidate's part in an election, for one term of office. No two clocks are ever compared: the holder counts its
 * deadline from before it sent a write, and the others count a longer time from after they read it.
 */
export class Elector {
  readonly #kube: Client;
  readonly #terms: LeaseTerms;
  readonly #onError: ((error: Error) => unknown) | undefined;
  readonly #title: string;
  /** Aborts with a `LeaseLostError` when the Lease is lost. Its deadline is the holder's renew deadline. */
  readonly #office = new AbortScope();
  readonly #renewal = new AbortController();
  #renewing: Promise<void> | undefined;
  /** The Lease as it was last read or written. */
  #lease: Lease | undefined;
  /** When the present record was first seen, and how long it is good for. */
  #sighting: { record: string | undefined; at: number; termMs: number } | undefined;
  /** The `acquireTime` of our last claim, which may have landed though its reply was lost. */
  #claim: string | undefined;
  /** A time on the clock of `performance.now()`. */
  #deadline = Infinity;
  #lastFailure: Error | undefined;
  /** Aborts when the Lease is lost. */
  readonly lost: AbortSignal = this.#office.signal;

  constructor(kube: Client, terms: LeaseTerms, onError: ((error: Error) => unknown) | undefined) {
    this.#kube = kube;
    this.#terms = terms;
    this.#onError = onError;
    this.#title = `the Lease ${terms.namespace}/${terms.name}`;
    checkOnRead(this.lost, () => {
      if (performance.now() < this.#deadline) return;
      this.#deadline = Infinity;
      this.#office.abort(this.#overdue());
    });
  }

  /** Resolves when the Lease is ours, and from then on renews it. It rejects if the server refuses the first try. */
  async acquire(signal: AbortSignal): Promise<void> {
    for (let isFirst = true; ; isFirst = false) {
      try {
        await this.#read(signal);
        if ((this.#isOurs() || this.#remainingMs() <= 0) && (await this.#write(signal))) break;
      } catch (error) {
        signal.throwIfAborted();
        if (isFirst && !isLostRace(error) && !isWorthWaitingFor(error)) throw error;
        this.#report(error);
      }
      const periodMs = this.#terms.retryPeriodMs * (1 + Math.random() / 5);
      const remainingMs = this.#remainingMs();
      await sleep(remainingMs > 0 ? Math.min(periodMs, Math.ceil(remainingMs)) : periodMs, signal);
    }
    this.#renewing = this.#renew();
  }

  /** Stops renewing without releasing the Lease, so that another candidate takes over only when it expires. */
  async resign(): Promise<void> {
    this.#renewal.abort();
    await this.#renewing;
    this.#deadline = Infinity;
    this.#office.release();
  }

  /**
   * Releases the Lease, so that another candidate takes over at once. Call it only after the work has stopped. It never
   * rejects.
   */
  async release(): Promise<void> {
    await this.resign();
    if (this.#claim === undefined || this.lost.aborted || this.#kube.closed.aborted) return;
    try {
      // A renewal that was aborted may still land, and then the release meets a conflict.
      await retryOnConflict<unknown>(undefined, async () => {
        await this.#read(undefined);
        if (!this.#isOurs()) return () => {};
        const spec = { ...this.#lease!.spec, holderIdentity: '', leaseDurationSeconds: 1, renewTime: new Date() };
        return () => this.#kube.replace({ ...this.#lease!, spec }, this.#limits(undefined));
      });
    } catch (error) {
      this.#report(error);
    }
  }

  async #renew(): Promise<void> {
    const scope = new AbortScope(this.#renewal.signal, this.lost, this.#kube.closed);
    const { signal } = scope;
    for (let triedAt = performance.now(); !signal.aborted;) {
      try {
        await sleep(Math.max(0, triedAt + this.#terms.retryPeriodMs - performance.now()), signal);
        triedAt = performance.now();
        await this.#renewOnce(signal);
      } catch (error) {
        if (!signal.aborted) this.#report(error);
      }
    }
    scope.release();
  }

  /**
   * Renews the Lease from the last copy, and reads it only after a conflict. A Lease that was deleted is created again.
   */
  async #renewOnce(signal: AbortSignal): Promise<void> {
    try {
      await this.#write(signal);
    } catch (error) {
      if (!isLostRace(error) && !isApiError(error, 'NotFound')) throw error;
      const known = this.#lease;
      await this.#read(signal);
      if (this.#lease !== undefined && !this.#isOurs()) {
        const { holderIdentity } = this.#lease.spec;
        const how = holderIdentity ? `taken by ${holderIdentity}` : 'cleared';
        return this.#office.abort(new LeaseLostError(`${this.#title} was ${how}`));
      }
      await this.#write(signal, this.#lease ?? known);
    }
  }

  async #read(signal: AbortSignal | undefined): Promise<void> {
    const { name, namespace } = this.#terms;
    const lease = (this.#lease = await this.#kube.find(Lease, { name, namespace, ...this.#limits(signal) }));
    const record = JSON.stringify(lease?.spec);
    if (this.#sighting !== undefined && record === this.#sighting.record) return;
    // When a Lease is deleted, its holder goes on until it notices, so the last seen term is still waited out.
    const termMs = lease === undefined ? (this.#sighting?.termMs ?? 0) : termMsOf(lease.spec);
    this.#sighting = { record, at: performance.now(), termMs };
  }

  #remainingMs(): number {
    return this.#sighting === undefined ? 0 : this.#sighting.at + this.#sighting.termMs - performance.now();
  }

  /**
   * Whether the Lease is ours. The acquireTime must match too, since two processes may have been given the same
   * identity.
   */
  #isOurs(lease: Lease | undefined = this.#lease): boolean {
    const { holderIdentity, acquireTime } = lease?.spec ?? {};
    return holderIdentity === this.#terms.identity && acquireTime !== undefined && acquireTime === this.#claim;
  }

  /** Claims or renews the Lease as it was last seen. It gives whether the reply came in time to count. */
  async #write(signal: AbortSignal, before: Lease | undefined = this.#lease): Promise<boolean> {
    const { name, namespace, identity, leaseDurationMs, renewDeadlineMs } = this.#terms;
    const now = distinctTime();
    const isClaim = !this.#isOurs(before);
    if (isClaim) this.#claim = now;
    const isHandover = before !== undefined && before.spec.holderIdentity !== identity;
    const spec = {
      ...before?.spec,
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(leaseDurationMs / 1000),
      acquireTime: this.#claim,
      renewTime: now,
      leaseTransitions: (before?.spec.leaseTransitions ?? 0) + Number(isHandover),
    };
    const deadline = performance.now() + renewDeadlineMs;
    try {
      this.#lease = await (this.#lease === undefined
        ? this.#kube.create(Lease({ metadata: { name, namespace }, spec }), this.#limits(signal))
        : this.#kube.replace({ ...this.#lease, spec }, this.#limits(signal)));
    } catch (error) {
      if (isClaim && isLostRace(error)) this.#claim = undefined;
      throw error;
    }
    this.#lastFailure = undefined;

    const leftMs = deadline - performance.now();
    if (leftMs <= 0) return false;
    this.#deadline = deadline;
    this.#office.abortAfter(leftMs, () => this.#overdue());
    return true;
  }

  #overdue(): LeaseLostError {
    const cause = this.#lastFailure;
    const why = cause === undefined ? '' : `: ${cause.message}`;
    return new LeaseLostError(`${this.#title} was not renewed in ${this.#terms.renewDeadlineMs} ms${why}`, { cause });
  }

  /** Limits a request so that, if its connection is dead, there is time for another before the deadline. */
  #limits(signal: AbortSignal | undefined): CallOptions {
    return { signal, timeoutMs: this.#terms.renewDeadlineMs / 2 };
  }

  #report(error: unknown): void {
    if (isLostRace(error)) return;
    this.#lastFailure = asError(error);
    reportRetried(this.#title, error, this.#onError);
  }
}

/** Now, with random microseconds, so that two claims in one millisecond differ. */
function distinctTime(): string {
  return new Date().toISOString().replace('Z', `${String(Math.floor(Math.random() * 1000)).padStart(3, '0')}Z`);
}

function isLostRace(error: unknown): boolean {
  return isApiError(error) && error.code === 409;
}

function termMsOf({ holderIdentity, leaseDurationSeconds = 0 }: LeaseSpec): number {
  return holderIdentity ? leaseDurationSeconds * 1000 : 0;
}
