// A dry run cannot have the server judge an object whose Namespace or CRD is new. Such objects are checked offline.
import { addToGroup } from '../../core/json/data.js';
import { qualifiedName } from '../../core/kind.js';
import { listSome } from '../../core/suggest.js';
import type { ApplyOptions } from '../options.js';
import type { Pending, Prediction } from '../run/dry-run.js';
import type { Item } from '../run/items.js';
import type { RunContext } from '../run/run.js';
import { OfflineCheck, warningOf } from './offline-check.js';

const REASONS: Record<Pending, string> = {
  'new Namespace': 'Namespace does not exist yet',
  'new CRD': 'definition is not in force yet',
  'changed CRD': 'definition would change',
};

/** Gives one warning for each reason, and one for each finding. */
export async function warnOfUnjudged(
  run: RunContext,
  items: readonly Item[],
  predictions: ReadonlyMap<Item, Prediction>,
  options: ApplyOptions,
): Promise<void> {
  const judged = items.filter((item) => predictions.has(item));
  const candidates = judged.map((item) => {
    const { live, object } = predictions.get(item)!;
    return { item, live, merged: live && object };
  });
  // All findings are only warnings here, so under `Warn` too an unknown field is worth one.
  const fieldValidation = options.fieldValidation === 'Ignore' ? 'Ignore' : 'Strict';
  const offline = await OfflineCheck.open(run, { items, judged }, { ...options, fieldValidation });
  const findings = await offline.findingsOf(candidates);
  await offline.dropErrorsAbsentAfterMerge(findings, candidates);
  await offline.judgeRecreations(findings, candidates);

  const groups = new Map<Pending, Item[]>();
  for (const item of judged) addToGroup(groups, predictions.get(item)!.pending, item);
  for (const [pending, group] of groups) {
    const partly = group.filter((item) => findings.get(item)?.some(({ severity }) => severity === 'unchecked')).length;
    if (group.length === 1) {
      const instead = `keelson has checked it offline${partly === 0 ? '' : ', but not fully'}`;
      run.warn(group[0]!, `its ${REASONS[pending]}, so the server has not checked it; ${instead}`);
    } else {
      const names = listSome(group.map(({ target }) => qualifiedName(target)));
      const instead = `keelson has checked them offline${partly === 0 ? '' : `, but ${partly} not fully`}`;
      options.onWarning?.(
        `the server has not checked ${group.length} objects whose ${REASONS[pending]} (${names}); ${instead}`,
      );
    }
  }
  // With `check`, these findings have been given already.
  for (const item of options.check === true ? [] : judged)
    for (const finding of findings.get(item) ?? [])
      if (finding.severity !== 'unchecked') options.onWarning?.(warningOf(finding, item));
}
