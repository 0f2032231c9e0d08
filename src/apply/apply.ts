import type { Client } from '../client/client.js';
import type { ApplyInput } from '../core/manifest-input.js';
import { applyAll } from './apply-all.js';
import { checkRunOptions } from './check-options.js';
import type { ApplyOptions } from './options.js';
import type { Outcome } from './outcome.js';

/**
 * Makes the cluster hold these objects, as `kubectl apply` does: it creates them, or patches in what changed since the
 * last apply and keeps what others wrote. CRDs and Namespaces go first, and webhooks last.
 *
 * One object's failure does not stop the others, but nothing is then waited for or pruned, and the call rejects with an
 * `ApplyError` that lists both. Empty input prunes nothing either.
 *
 * @example
 * const outcomes = await apply(kube, await build('overlays/prod'), { applySet: 'shop', prune: true, wait: true });
 */
export async function apply(kube: Client, input: ApplyInput, options: ApplyOptions = {}): Promise<Outcome[]> {
  checkRunOptions('apply', options);
  return applyAll(kube, input, options);
}
