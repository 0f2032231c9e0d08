import type { Client } from '../../client/client.js';
import { AbortScope } from '../../core/async/abort.js';
import { KeelsonError } from '../../core/errors.js';
import { Elector } from './elector.js';
import { type LeaseOptions, leaseTerms } from './lease-terms.js';

/** What `withLease` takes. */
export interface WithLeaseOptions extends LeaseOptions {
  /** Ends the wait for the Lease, which then rejects with the signal's reason, or tells the work to stop. */
  signal?: AbortSignal | undefined;
  /** Told of each failed request that is tried again. By default a refusal becomes a process warning. */
  onError?: ((error: Error) => unknown) | undefined;
}

/**
 * Waits for a Lease, runs `work` while renewing it, releases it, and gives what `work` gave. `held` aborts when the
 * work must stop: because `signal` did, or because the Lease is lost. After a loss it waits for the work to end, and
 * rejects with a `LeaseLostError`. The Lease can be shared with programs that use client-go.
 *
 * @example
 * await withLease(kube, { name: 'migrations', signal }, (held) => migrate(kube.with({ signal: held })));
 */
export async function withLease<Result>(
  kube: Client,
  options: WithLeaseOptions,
  work: (held: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  const terms = leaseTerms('withLease', options, kube.namespace, ['signal', 'onError']);
  if (typeof work !== 'function') throw new KeelsonError('withLease needs a function to run');
  const elector = new Elector(kube, terms, options.onError);
  const held = new AbortScope(options.signal, kube.closed, elector.lost);
  try {
    await elector.acquire(held.signal);
    const result = await work(held.signal);
    elector.lost.throwIfAborted();
    return result;
  } catch (error) {
    elector.lost.throwIfAborted();
    throw error;
  } finally {
    held.abort(new KeelsonError('the Lease has been released'));
    held.release();
    await elector.release();
  }
}
