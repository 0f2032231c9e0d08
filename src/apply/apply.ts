import pLimit from 'p-limit';

import type { Client } from '../client/client.js';
import type { WriteOptions } from '../client/options.js';
import { AbortScope } from '../core/abort.js';
import { isApiError, isKeelsonError, isNetworkError, isTimeoutError, KeelsonError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import { checkOptions } from '../core/options.js';
import { ObjectApplier } from './apply-object.js';
import { awaitDefinition } from './await-definition.js';
import { type ApplyInput, type Item, itemsOf } from './input.js';
import { ApplyError, type ApplyFailure, type Outcome } from './outcome.js';
import { STAGES } from './stages.js';

/** What `apply` takes. */
export interface ApplyOptions {
  /** Told of each outcome, in the order of the result, as soon as it and those before it are known. */
  onOutcome?: ((outcome: Outcome) => void) | undefined;
  /** How many objects of a stage are applied at once. By default 16; more gains little. */
  concurrency?: number | undefined;
  /** By default `kubectl-client-side-apply`, so that kubectl can take over. */
  fieldManager?: string | undefined;
  /** What an unknown field does. By default `Strict`, which fails its object. */
  fieldValidation?: WriteOptions['fieldValidation'];
  /** When it aborts, no more is sent and the call rejects with its reason. */
  signal?: AbortSignal | undefined;
}

const OPTIONS = ['onOutcome', 'concurrency', 'fieldManager', 'fieldValidation', 'signal'];

/**
 * Makes the cluster hold these objects, as `kubectl apply` does: it creates them, or patches in what changed since the
 * last apply and keeps what others wrote. Definitions and Namespaces go first, and webhooks last.
 *
 * One object's failure does not stop the others. The call then rejects with an `ApplyError` that lists both.
 *
 * @example
 * for (const { action, object } of await apply(kube, await readManifests(['k8s/']))) console.log(object.kind, action);
 */
export async function apply(kube: Client, input: ApplyInput, options: ApplyOptions = {}): Promise<Outcome[]> {
  checkOptions('apply', options, OPTIONS);
  const items = itemsOf(input);
  const scope = new AbortScope(options.signal, kube.closed);
  try {
    if (items[0] !== undefined) await checkAccess(kube, items[0], scope.signal);
    return await applyInStages(kube, items, { ...options, signal: scope.signal });
  } finally {
    scope.abort();
    scope.release();
  }
}

/** A server that cannot be reached, or does not know us, is one error and not one for each object. */
async function checkAccess(kube: Client, { object }: Item, signal: AbortSignal): Promise<void> {
  await kube.resolve(object, { signal }).catch((error: unknown) => {
    signal.throwIfAborted();
    if (isNetworkError(error) || isTimeoutError(error) || isApiError(error, 'Unauthorized')) throw error;
  });
}

async function applyInStages(
  kube: Client,
  items: Item[],
  options: ApplyOptions & { signal: AbortSignal },
): Promise<Outcome[]> {
  const { signal, fieldManager = 'kubectl-client-side-apply', fieldValidation, concurrency = 16 } = options;
  if (!Number.isInteger(concurrency) || concurrency < 1)
    throw new KeelsonError('concurrency must be a positive integer');
  const applier = new ObjectApplier(kube, { signal, fieldManager, fieldValidation });
  const limit = pLimit(concurrency);
  const applyItem = async ({ object }: Item): Promise<Outcome> => {
    const outcome = await applier.apply(object);
    if (object.kind === 'CustomResourceDefinition' && object.apiVersion.startsWith('apiextensions.k8s.io/')) {
      await awaitDefinition(kube, outcome.object, signal);
    }
    return outcome;
  };

  const outcomes: Outcome[] = [];
  const failures: ApplyFailure[] = [];
  for (const stage of STAGES) {
    // Two copies of one object are applied in their order. In the first stage no kind has a namespace.
    const latest = new Map<string, Promise<unknown>>();
    const runs = items
      .filter((item) => item.stage === stage)
      .map((item) => {
        const namespace = stage === 'definitions' ? '' : item.object.metadata.namespace || kube.namespace;
        const key = `${namespace} ${qualifiedName(item.object)}`;
        const result = Promise.resolve(latest.get(key)).then(() => limit(applyItem, item));
        latest.set(
          key,
          result.catch(() => {}),
        );
        return { item, result };
      });
    for (const { item, result } of runs) {
      const outcome = await result.catch((error: unknown) => {
        signal.throwIfAborted();
        if (!isKeelsonError(error)) throw error;
        failures.push({ ...item, error });
      });
      if (outcome === undefined) continue;
      outcomes.push(outcome);
      options.onOutcome?.(outcome);
    }
  }
  const [failure, ...others] = failures;
  if (failure !== undefined) throw new ApplyError(outcomes, [failure, ...others]);
  return outcomes;
}
