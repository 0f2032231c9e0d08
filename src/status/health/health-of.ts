// The order is kstatus's: a deletion and a stale observedGeneration come first, then the rule for the object's kind.
import { oneLine } from '../../core/errors.js';
import { valueAt } from '../../core/json/field-path.js';
import { checkKind, splitApiVersion } from '../../core/kind.js';
import type { DeepReadonly, ObjectBase } from '../../core/object.js';
import { firstVerdict, lookUp, requires, type Rule } from './checks.js';
import { byConvention } from './conventions/by-convention.js';
import { type Health, NOT_OBSERVED, progressing, ready } from './health.js';
import { describeCondition, Report } from './report.js';
import { ARGO } from './rules/argo.js';
import { BUILT_IN } from './rules/built-in.js';
import { CLUSTER_API } from './rules/cluster-api.js';
import { CROSSPLANE } from './rules/crossplane.js';
import { whyExempt } from './rules/exempt.js';
import { GATEWAY_API } from './rules/gateway-api.js';
import { OPERATORS } from './rules/operators.js';

export type { Health };

const RULES = { ...BUILT_IN, ...GATEWAY_API, ...ARGO, ...CLUSTER_API, ...CROSSPLANE, ...OPERATORS };
const LONGEST_REASON = 300;

/**
 * Judges an object by its status: built-in kinds and well-known projects by rules of their own, and any other kind by the
 * common conventions. A status from an older generation makes the object neither ready nor failed.
 *
 * @example
 * const { state, reason } = healthOf(await kube.get(gateway));
 */
export function healthOf(object: DeepReadonly<ObjectBase>): Health {
  return judgeHealth(object, false);
}

/** With `getsReadyCondition`, a kind that has no rule is not ready before it has a Ready condition. */
export function judgeHealth(object: DeepReadonly<ObjectBase>, getsReadyCondition: boolean): Health {
  const { apiVersion, kind } = checkKind(object);
  if (valueAt(object, ['metadata', 'deletionTimestamp'])) return progressing('it is being deleted');
  const { group } = splitApiVersion(apiVersion);
  const report = new Report(object);
  const exemption = whyExempt(group, kind, report);
  if (exemption !== undefined) return ready(exemption);

  const rule = lookUp(RULES, group, kind) ?? [getsReadyCondition ? byReadyCondition : byConvention];
  const { state, reason } = whyStale(report) ?? verdictOf(rule, report);
  return { state, reason: shortLine(state === 'ready' ? reason : `${pauseOf(report)}${reason}`) };
}

function byReadyCondition(report: Report): Health {
  const verdict = byConvention(report);
  return verdict.state === 'ready' || verdict.state === 'unknown' ? (requires('Ready')(report) ?? verdict) : verdict;
}

function verdictOf(rule: Rule, report: Report): Health {
  return firstVerdict(rule, report) ?? ready('it is ready');
}

function whyStale(report: Report): Health | undefined {
  if ((report.observedGeneration ?? report.generation) >= report.generation) return undefined;
  // Flux moves `observedGeneration` only when it stops trying. Until then, the Ready condition tells what is wrong.
  const summary = report.condition('Ready');
  const isTrying = summary?.observedGeneration === report.generation && summary.status !== 'True';
  return isTrying ? progressing(describeCondition(summary)) : NOT_OBSERVED;
}

/** An object that is paused will stay as it is, which its reason should say first. */
function pauseOf(report: Report): string {
  if (report.spec('paused') === true) return 'it is paused: ';
  return report.spec('suspend') === true || report.spec('suspended') === true ? 'it is suspended: ' : '';
}

function shortLine(text: string): string {
  const line = oneLine(text.replace(/[\p{Bidi_Control}\u2028\u2029\t]/gu, ' '));
  return line.length <= LONGEST_REASON ? line : `${line.slice(0, LONGEST_REASON - 1).replace(/\p{Cs}$/u, '')}…`;
}
