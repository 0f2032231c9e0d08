// The conventions of a status's plain fields: phases, flags, errors and counts of replicas.
import { isJsonObject } from '../../../core/json/data.js';
import { shortfall } from '../checks.js';
import { type Health, progressing, ready } from '../health.js';
import { numberOf, type Report } from '../report.js';
import { meaningOfPhrase, meaningOfType, namesActivity } from './words.js';

const PHASES = ['phase', 'state', 'status', 'health'];

/** Matches `syncStatus` or `applicationState`. */
const QUALIFIED_PHASE = /\w(?:Phase|State|Status|Health)$/;

/** Matches a field about the past, the future or a side job. */
export const ASIDE = /^(?:last|previous|desired|target|backup)|history/i;

const FLAGS = ['ready', 'isReady', 'readyToUse', 'available', 'healthy', 'synced', 'applied', 'succeeded', 'success'];
const ERRORS = ['error', 'error.message', 'errorMessage', 'errorDescription', 'failureMessage', 'failureReason'];

/** The paths of the fields that hold the object's phase. */
export function phasePaths(report: Report): string[] {
  return PHASES.flatMap((key) => pathsUnder(report, key));
}

/** Reads the fields that may hold the phase of only a part, and so count only where nothing else does. */
export function byPhasesOfParts(report: Report): Health | undefined {
  const keys = Object.keys(report.status).filter((key) => !ASIDE.test(key));
  // A field whose name is a good word holds a verdict too, as in `valid: Invalid`.
  const named = keys.filter(
    (key) => QUALIFIED_PHASE.test(key) || (/^[a-z]+$/.test(key) && meaningOfType(key) === 'good'),
  );
  const paths = named.flatMap((key) => pathsUnder(report, key));
  const verdict = byPhases(report, paths) ?? byActivity(report, paths);
  if (verdict !== undefined) return verdict;
  // The phase in any other mapping can show trouble, but not that the whole object is ready.
  const inner = keys.flatMap((key) => (isJsonObject(report.status[key]) ? pathsUnder(report, key) : []));
  const ofPart = byPhases(report, inner);
  return ofPart?.state === 'ready' ? undefined : ofPart;
}

/** One phase that speaks of trouble or of work in progress outweighs any that speak well. */
export function byPhases(report: Report, paths: readonly string[]): Health | undefined {
  const meaningAt = (path: string): string | undefined => meaningOfPhrase(report.text(path));
  const unready = paths.find((path) => meaningAt(path) === 'bad' || meaningAt(path) === 'busy');
  if (unready !== undefined) return progressing(report.describeField(unready));
  const good = paths.find((path) => meaningAt(path) === 'good');
  return good === undefined ? undefined : ready(`its ${good} is ${report.text(good)}`);
}

export function byActivity(report: Report, paths: readonly string[]): Health | undefined {
  const busy = paths.find((path) => namesActivity(report.text(path)));
  return busy === undefined ? undefined : progressing(report.describeField(busy));
}

export function byError(report: Report): Health | undefined {
  const path = ERRORS.find((each) => report.text(each) !== '');
  return path === undefined ? undefined : progressing(`it reports an error: ${report.text(path)}`);
}

export function byFlag(report: Report): Health | undefined {
  for (const flag of FLAGS) {
    const value = report.field(flag);
    const text = (typeof value === 'boolean' ? String(value) : report.text(flag)).toLowerCase();
    if (text === 'true') return ready(`its ${flag} field is true`);
    if (text === 'false') return byError(report) ?? progressing(`its ${flag} field is false`);
  }
  return undefined;
}

/** Reads the counts that a workload's status has in the manner of a Deployment's or a DaemonSet's. */
export function byReplicas(report: Report): Health | undefined {
  const wanted =
    numberOf(report.spec('replicas')) ?? report.count('desiredNumberScheduled') ?? report.count('replicas');
  const counts = Object.entries({
    updated: report.count('updatedReplicas') ?? report.count('updatedNumberScheduled'),
    ready: report.count('readyReplicas') ?? report.count('numberReady'),
    available: report.count('availableReplicas') ?? report.count('numberAvailable'),
  }).filter(([, count]) => count !== undefined);
  if (wanted === undefined || counts.every(([word]) => word === 'updated')) return undefined;
  const lacks = counts.map(([word, count]) => shortfall(count, wanted, `replicas are ${word}`));
  return lacks.find((lack) => lack !== undefined) ?? ready(`its ${wanted} replicas are ready`);
}

/** Reads other counts: `readyNodes` beside `desiredNodes`, or the text `1/3` that is meant for a READY column. */
export function byOtherCounts(report: Report): Health | undefined {
  const tallies = Object.keys(report.status).flatMap((key) => {
    const [, have, wanted] = (/ready|replicas/i.test(key) && /^(\d+) ?\/ ?(\d+)$/.exec(report.text(key))) || [];
    if (have !== undefined) return { have: Number(have), wanted: Number(wanted), noun: 'replicas' };
    const [, noun] = /^(?:desired|expected|total)([A-Z]\w*)$/.exec(key) ?? [];
    const count = noun && (report.count(`ready${noun}`) ?? report.count(`available${noun}`));
    return typeof count === 'number' ? { have: count, wanted: report.count(key) ?? 0, noun: noun!.toLowerCase() } : [];
  });
  const lacks = tallies.map(({ have, wanted, noun }) => shortfall(have, wanted, `${noun} are ready`));
  return lacks.find((lack) => lack !== undefined) ?? (tallies[0] && ready(`its ${tallies[0].noun} are ready`));
}

/** A phase is text, or a mapping that holds it, as in `health: { status: Healthy }`. */
function pathsUnder(report: Report, key: string): string[] {
  const paths = isJsonObject(report.status[key]) ? PHASES.map((inner) => `${key}.${inner}`) : [key];
  return paths.filter((path) => report.text(path) !== '');
}
