// Locking an ApplySet takes two writes to its parent. A run that has nothing to do finds that out first, by reads and
// dry runs, so that an unchanged apply writes nothing at all.
import { jsonEqual, type Json } from '../../../core/json/data.js';
import type { KubeObject } from '../../../core/object.js';
import { hasLastApplied } from '../../client-side/last-applied.js';
import { needsOversizeMark } from '../../client-side/oversize.js';
import { type ApplyAction, isApplyError } from '../../outcome.js';
import type { Applied, ApplierOptions } from '../../run/applied.js';
import type { Item } from '../../run/items.js';
import { ObjectApplier } from '../../run/object-applier.js';
import { Run, type RunContext } from '../../run/run.js';
import { inReverseStages } from '../../run/stages.js';
import { needsMigration } from '../../server-side/migration.js';
import { areAllReady } from '../../wait/await-ready.js';
import type { Readiness } from '../../wait/readiness.js';
import { pruneOthers } from '../prune.js';
import type { ApplySet } from './apply-set.js';
import { type Addition, widened } from './lock.js';

/** What a run that changes nothing has to report. */
export interface NoOp {
  applied: Map<Item, Applied>;
  warnings: string[];
}

/** Gives `undefined` at the first sign that the run would write, wait or fail. */
export async function tryAsNoOp(
  { kube, signal }: RunContext,
  items: readonly Item[],
  { set, addition, readiness }: { set: ApplySet; addition: Addition; readiness: Readiness },
  options: ApplierOptions,
): Promise<NoOp | undefined> {
  const atRest = { ...widened(set.record, addition), holder: undefined, queue: [] };
  if (!set.says(atRest) || items.some(({ kindIs }) => kindIs !== 'served')) return undefined;

  const idle: NoOp = { applied: new Map(), warnings: [] };
  const quiet = {
    signal,
    concurrency: options.concurrency,
    onWarning: (text: string) => void idle.warnings.push(text),
  };
  let isIdle = true;
  const outcomes = await Run.perform<ApplyAction>(kube, quiet, async (run) => {
    const applier = new ObjectApplier(run, items, { ...options, dryRun: 'server', recreate: false });
    // Workloads change most often, so they are tried first.
    await run.each(inReverseStages(items), async (item) => {
      const applied = isIdle && !run.hasFailed ? await applier.apply(item) : undefined;
      if (applied !== undefined && isSettled(applied, options)) idle.applied.set(item, applied);
      else isIdle = false;
      return undefined;
    });
    const applied = [...idle.applied.values()];
    isIdle &&=
      !run.hasFailed && ((!options.wait && options.order !== 'waves') || (await areAllReady(run, applied, readiness)));
    if (!isIdle || !options.prune) return;
    const left = await pruneOthers(run, { applied, set, whole: [], lock: undefined }, { ...options, dryRun: 'client' });
    isIdle = left !== undefined && set.says({ ...atRest, ...left });
  }).catch((error: unknown) => {
    if (!isApplyError(error)) throw error;
  });
  return isIdle && outcomes?.length === 0 ? idle : undefined;
}

/** Whether the real apply would store nothing, not even a change of field managers, which a dry run shows only in part. */
function isSettled({ before, outcome: { action, object } }: Applied, { serverSide }: ApplierOptions): boolean {
  if (before === undefined || action !== 'unchanged') return false;
  if (before === object) return true;
  const hasMoreToDo =
    serverSide === true ? needsMigration(before) : !hasLastApplied(before) && needsOversizeMark(before);
  return !hasMoreToDo && jsonEqual(ownersOf(before), ownersOf(object));
}

function ownersOf({ metadata }: KubeObject): Json {
  const entries = (metadata.managedFields ?? []).map(({ time: _time, ...entry }) => JSON.stringify(entry));
  return entries.sort();
}
