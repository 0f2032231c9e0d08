// The conventions of conditions. A type has positive polarity if True is the normal status, as for Available, and
// negative polarity if True is the abnormal one, as for Degraded or Reconciling.
import { isJsonObject } from '../../../core/json/data.js';
import { expects } from '../checks.js';
import { type Health, NOT_OBSERVED, progressing, ready } from '../health.js';
import { describeCondition, type ReadCondition, Report } from '../report.js';
import { ASIDE } from './fields.js';
import { meaningOfPhrase, meaningOfType, wordsOf } from './words.js';

/** The types that sum an object up where it has no Ready condition, the most telling first. */
const SUMMARIES = ['Available', 'Healthy', 'Succeeded', 'Successful', 'Complete', 'Completed'];

/** These tell whether the latest spec is in effect, so they count beside a summary, which may be of the spec before. */
const IN_EFFECT = ['Synced', 'Reconciled', 'ReconcileSuccess', 'Healthy'];

/** These types speak of the whole object, where `BackupFailed` speaks of a part. */
const OVERALL_TROUBLE =
  /^(?:Degraded|Failed|Failure|Error|NotReady|Reconciling|Invalid\w*|Reconcil\w+(?:Error|Failed))$/;

/** Being False is normal for these, though their last word is a good one: `UpdateAvailable`, `ScalingActive`. */
const OPTIONAL = /^(?:Update|Upgrade|New)\w*Available$|Active$|Backup|Restore/;

/** Judges by the condition that sums the object up, and by the few that can overrule it. */
export function bySummary(report: Report): Health | undefined {
  const summary = ['Ready', ...SUMMARIES].map((type) => report.condition(type)).find((each) => each !== undefined);
  if (summary === undefined) return undefined;
  const unmet = expects(summary.type)(report);
  if (unmet !== undefined) return unmet;
  const objection = report.currentConditions.find((each) => {
    if (IN_EFFECT.includes(each.type)) return each.status === 'False';
    if (each.type === 'Progressing') return isRollingOut(each, summary.type === 'Ready');
    return each.status === 'True' && OVERALL_TROUBLE.test(each.type);
  });
  return objection ? progressing(describeCondition(objection)) : ready(`${summary.type} is True`);
}

/** Finds a condition of negative polarity that is True. */
export function byAbnormalCondition(report: Report): Health | undefined {
  const abnormal = report.currentConditions.find((each) => {
    if (each.type === 'Progressing') return isRollingOut(each, false);
    return each.status === 'True' && isNegative(each) && !OPTIONAL.test(each.type);
  });
  return abnormal && progressing(describeCondition(abnormal));
}

/** Judges by all conditions whose polarity is known, for an object that has no summary. */
export function byPolarity(report: Report): Health | undefined {
  const positive = report.conditions.filter(({ type }) => meaningOfType(type) === 'good' && !OPTIONAL.test(type));
  const current = positive.filter(({ isStale }) => !isStale);
  const unmet = current.find(({ status }) => status === 'False' || status === 'Unknown');
  if (unmet !== undefined) return progressing(describeCondition(unmet));
  // A condition of any type is in trouble if it is False for a reason such as `ReconcileError`.
  const troubled = report.currentConditions.find(
    (each) => each.status === 'False' && !isNegative(each) && /(?:Error|Failed|Failure)$/.test(each.reason),
  );
  if (troubled !== undefined) return progressing(describeCondition(troubled));
  const met = current.find(({ status }) => status === 'True');
  const calm = report.currentConditions.find((each) => each.status === 'False' && meaningOfType(each.type) === 'bad');
  const evidence = met ?? (positive.length === 0 ? calm : undefined);
  return evidence && ready(`${evidence.type} is ${evidence.status}`);
}

/** Holds an object whose telling conditions are all about an older generation. */
export function byStaleConditions({ conditions }: Report): Health | undefined {
  const telling = conditions.filter(({ type }) => meaningOfType(type) !== undefined);
  const dated = telling.filter(({ observedGeneration }) => observedGeneration !== undefined);
  return dated.length > 0 && dated.every(({ isStale }) => isStale) ? NOT_OBSERVED : undefined;
}

/** The parts of a status that have conditions of their own, such as the `ancestors` of a Gateway API policy. */
export function partsWithConditions({ object, status }: Report): Report[] {
  return Object.entries(status)
    .filter(([key]) => key !== 'conditions' && !ASIDE.test(key))
    .flatMap(([, value]) => value)
    .filter(isJsonObject)
    .map((part) => new Report(object, part))
    .filter(({ conditions }) => conditions.length > 0);
}

function isNegative({ type }: ReadCondition): boolean {
  const meaning = meaningOfType(type);
  return meaning === 'bad' || meaning === 'busy';
}

/**
 * Progressing has both polarities. For most operators, True means that a change is under way. For those that follow the
 * Deployment, it stays True afterwards, with a reason such as `NewReplicaSetAvailable`, and False means a stalled rollout.
 */
function isRollingOut({ status, reason }: ReadCondition, isSaidToBeReady: boolean): boolean {
  const meaning = meaningOfPhrase(wordsOf(reason).at(-1) ?? '');
  if (status === 'False') return meaning === 'bad' || reason === 'ProgressDeadlineExceeded';
  if (isSaidToBeReady) return status === 'True' && meaning === 'busy';
  return meaning !== 'good' || reason.endsWith('Created');
}
