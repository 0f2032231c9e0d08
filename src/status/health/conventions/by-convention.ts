// The health of a kind that has no rule. Nothing in this folder may name a kind or a group.
import { failsOn, firstVerdict } from '../checks.js';
import { failed, type Health, progressing, unknown } from '../health.js';
import type { Report } from '../report.js';
import { byAbnormalCondition, byPolarity, byStaleConditions, bySummary, partsWithConditions } from './conditions.js';
import {
  byActivity,
  byError,
  byFlag,
  byOtherCounts,
  byPhases,
  byPhasesOfParts,
  byReplicas,
  phasePaths,
} from './fields.js';

const END_TIMES = ['completionTime', 'completionTimestamp', 'completedAt', 'finishedAt', 'endTime', 'terminationTime'];

export function byConvention(report: Report): Health {
  const verdict = firstVerdict([byFinalFailure, byOwnStatus, byParts, byPhasesOfParts], report);
  return verdict ?? unknown(`it has no status${Object.keys(report.status).length > 0 ? ' that keelson can read' : ''}`);
}

/** For a kind that is known to get a status, and to keep to the conventions in it. */
export function requiresStatus(report: Report): Health {
  const verdict = byConvention(report);
  return verdict.state === 'unknown' ? progressing('its controller has not reported on it yet') : verdict;
}

/**
 * Most operators retry after what they call a failure, so few signs are final: kstatus's Stalled, an exceeded progress
 * deadline, and a run that has ended. The last two must not be left over from the spec that a deploy has just mended.
 */
function byFinalFailure(report: Report): Health | undefined {
  const stalled = failsOn('Stalled=True')(report);
  if (stalled !== undefined || !report.isSurelyCurrent) return stalled;
  const late = failsOn('Progressing=False/ProgressDeadlineExceeded')(report);
  if (late !== undefined || END_TIMES.every((path) => report.text(path) === '')) return late;
  const phase = phasePaths(report).find((path) => /^failed$/i.test(report.text(path)));
  return phase === undefined ? failsOn('Failed=True', 'Succeeded=False')(report) : failed(report.describeField(phase));
}

/** Any sign of trouble outweighs the good signs. Weak signs are read only where there is no strong one. */
function byOwnStatus(report: Report): Health | undefined {
  const summary = bySummary(report);
  const phase = byPhases(report, phasePaths(report));
  if (report.condition('Ready') !== undefined) return worstOf([summary, phase]);
  const strong = worstOf([byStaleConditions(report), summary, byAbnormalCondition(report), phase, byFlag(report)]);
  if (strong !== undefined) return worstOf([strong, byReplicas(report)]);
  return worstOf([
    byActivity(report, phasePaths(report)),
    byError(report),
    byPolarity(report),
    byReplicas(report),
    byOtherCounts(report),
  ]);
}

function byParts(report: Report): Health | undefined {
  return report.conditions.length > 0 ? undefined : worstOf(partsWithConditions(report).map(byOwnStatus));
}

function worstOf(verdicts: readonly (Health | undefined)[]): Health | undefined {
  return verdicts.find((each) => each !== undefined && each.state !== 'ready') ?? verdicts.find(Boolean);
}
