import type { KubeObjectInput } from '../../core/object.js';
import type { ApplyAction } from '../outcome.js';
import { identityOf, liveItem } from '../run/items.js';
import type { Applied, ApplierOptions } from '../run/object-applier.js';
import { failOvertaken } from '../run/overtaken.js';
import type { Run } from '../run/run.js';
import type { ApplySet } from './apply-set/apply-set.js';
import { type Extent, extentOf, unionOf } from './apply-set/extent.js';
import type { Hold } from './apply-set/hold.js';
import { standingOf } from './ownership.js';
import { surveyBySelector, surveySet } from './survey.js';
import { Sweep } from './sweep.js';

interface Pruning {
  applied: readonly Applied[];
  /** The input before a selector left anything out. */
  whole: readonly KubeObjectInput[];
  set: ApplySet | undefined;
  hold: Hold | undefined;
}

/** Deletes what was applied before, and not now. Unless it fails, it says where members are left. */
export async function pruneOthers(
  run: Run<ApplyAction>,
  { applied, whole, set, hold }: Pruning,
  options: ApplierOptions,
): Promise<Extent | undefined> {
  const targets = applied.map(({ item }) => item.target);
  const extent = extentOf(targets);
  const survey = await (set === undefined
    ? surveyBySelector(run, options.namespace === undefined ? extent.namespaces : [options.namespace], options)
    : surveySet(run, set, unionOf(set.record, extent)));
  if (run.hasFailed) return undefined;

  // The uid tells an object that two groups serve, and the name one that was made anew since it was applied.
  const keys = new Set([...targets.map(identityOf), ...applied.map(({ outcome }) => outcome.object.metadata.uid)]);
  const pruner = { set, fieldManager: options.fieldManager };
  const unwanted = survey.found
    .filter((object) => !keys.has(identityOf(object)) && !keys.has(object.metadata.uid))
    .filter((object) => standingOf(object, pruner).is !== 'stranger');
  if (unwanted.length > 0 && !options.dryRun) await failOvertaken(run, applied, 'prune');
  if (run.hasFailed) return undefined;

  const isConfined = set === undefined && options.namespace !== undefined;
  const sweep = new Sweep(run, {
    survey,
    pruner,
    kept: [
      ...(set === undefined ? whole : [set.parent]),
      ...applied.map(({ item, outcome: { object } }) =>
        // A client dry run's outcome is the object as it is, and not as it would be.
        options.dryRun === 'client' ? { ...item.target, metadata: object.metadata } : object,
      ),
    ],
    // A diff must not need the right to delete.
    removal: { ...options.deletion, action: 'pruned', dryRun: options.diff === undefined ? options.dryRun : 'client' },
    mayDelete: async (object) => {
      if ((await hold?.confirm('prune')) === false) return false;
      if (isConfined && object.metadata.namespace === undefined) {
        run.warn(liveItem(object), 'it is pruned although a namespace was named, since its kind is cluster-scoped');
      }
      return true;
    },
  });
  await sweep.delete(unwanted);
  if (sweep.remover.mustWait) await hold?.pause();
  await sweep.remover.awaitGone();
  return run.hasFailed ? undefined : extentOf([...targets, ...sweep.left]);
}
