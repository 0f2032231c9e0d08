// The prune step of `apply --prune`. It lists the candidates, by ApplySet or by selector, leaves out those that are in
// the input or were never applied, and hands the rest to `Pruner`, which decides on each deletion.
import type { KubeObjectInput } from '../../core/object.js';
import type { ApplyAction } from '../outcome.js';
import type { Applied, ApplierOptions } from '../run/applied.js';
import { identityOf, liveItem } from '../run/items.js';
import { failOvertaken } from '../run/overtaken.js';
import type { Run } from '../run/run.js';
import type { ApplySet } from './apply-set/apply-set.js';
import type { SetLock } from './apply-set/lock.js';
import { type SetScope, scopeOf, unionOf } from './apply-set/scope.js';
import { candidatesBySelector, candidatesInSet } from './candidates.js';
import { ownershipOf } from './ownership.js';
import { Pruner } from './pruner.js';

interface Pruning {
  applied: readonly Applied[];
  /** The input before a selector left anything out. */
  whole: readonly KubeObjectInput[];
  set: ApplySet | undefined;
  lock: SetLock | undefined;
}

/** Deletes what was applied before and is not in this input. It gives the scope of the remaining members, unless it fails. */
export async function pruneOthers(
  run: Run<ApplyAction>,
  { applied, whole, set, lock }: Pruning,
  options: ApplierOptions,
): Promise<SetScope | undefined> {
  const targets = applied.map(({ item }) => item.target);
  const scope = scopeOf(targets);
  const candidates = await (set === undefined
    ? candidatesBySelector(run, options.namespace === undefined ? scope.namespaces : [options.namespace], options)
    : candidatesInSet(run, set, unionOf(set.record, scope)));
  if (run.hasFailed) return undefined;

  // The uid recognises an object that two API groups serve. The name recognises one that was re-created since the apply.
  const keys = new Set([...targets.map(identityOf), ...applied.map(({ outcome }) => outcome.object.metadata.uid)]);
  const identity = { set, fieldManager: options.fieldManager };
  const unwanted = candidates.found
    .filter((object) => !keys.has(identityOf(object)) && !keys.has(object.metadata.uid))
    .filter((object) => ownershipOf(object, identity).is !== 'stranger');
  if (unwanted.length > 0 && !options.dryRun) await failOvertaken(run, applied, 'prune');
  if (run.hasFailed) return undefined;

  const isConfined = set === undefined && options.namespace !== undefined;
  const pruner = new Pruner(run, {
    candidates,
    identity,
    kept: [
      ...(set === undefined ? whole : [set.parent]),
      ...applied.map(({ item, outcome: { object } }) =>
        // A client dry run's outcome is the object as it is, and not as it would be.
        options.dryRun === 'client' ? { ...item.target, metadata: object.metadata } : object,
      ),
    ],
    // A diff must not need the right to delete.
    deletion: { ...options.deletion, action: 'pruned', dryRun: options.diff === undefined ? options.dryRun : 'client' },
    mayDelete: async (object) => {
      if ((await lock?.confirm('prune')) === false) return false;
      if (isConfined && object.metadata.namespace === undefined) {
        run.warn(liveItem(object), 'it is pruned although a namespace was named, since its kind is cluster-scoped');
      }
      return true;
    },
  });
  await pruner.delete(unwanted);
  if (pruner.deleter.mustWait) await lock?.pause();
  await pruner.deleter.awaitGone();
  return run.hasFailed ? undefined : scopeOf([...targets, ...pruner.left]);
}
