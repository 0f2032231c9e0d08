import { KeelsonError } from '../../core/errors.js';
import type { ReconcileResult } from '../options.js';

/**
 * Reads what a reconcile gave. Any other value is ignored, since `reconcile: (site) => kube.patch(…)` returns an object.
 * A misspelt `requeueAfterMs` is an error.
 */
export function resultOf(given: ReconcileResult | void): ReconcileResult {
  if (typeof given !== 'object' || given === null) return {};
  const misspelt = Object.keys(given).find((key) => key !== 'requeueAfterMs' && /^requeue/i.test(key));
  const { requeueAfterMs: ms } = given;
  if (misspelt === undefined && ms === undefined) return {};
  if (misspelt === undefined && typeof ms === 'number' && ms >= 0) return { requeueAfterMs: ms };
  throw new KeelsonError('to be run again, a reconcile must give { requeueAfterMs }, with a number that is 0 or more');
}
