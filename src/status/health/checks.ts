// The words in which the rules for known kinds are written.
import { failed, type Health, NOT_OBSERVED, progressing } from './health.js';
import { describeCondition, type ReadCondition, type Report } from './report.js';

/** Gives a verdict, or `undefined` to leave that to the next check. */
export type Check = (report: Report) => Health | undefined;

/** Checks in the order in which they are made. An object on which none has a verdict is ready. */
export type Rule = readonly Check[];

/** Values by API group and then by kind. A key lists names with spaces between, and `*` stands for any start of a name. */
export type KindTable<Value = Rule> = Readonly<Record<string, Readonly<Record<string, Value>>>>;

/** The first entry that matches. The core group is written `core`. */
export function lookUp<Value>(table: KindTable<Value>, group: string, kind: string): Value | undefined {
  const matches = (key: string, name: string): boolean =>
    key.split(' ').some((each) => (each.startsWith('*') ? name.endsWith(each.slice(1)) : each === name));
  for (const [groups, kinds] of Object.entries(table)) {
    const entry = matches(groups, group || 'core') && Object.entries(kinds).find(([key]) => matches(key, kind));
    if (entry) return entry[1];
  }
  return undefined;
}

export function firstVerdict(rule: Rule, report: Report): Health | undefined {
  for (const check of rule) {
    const verdict = check(report);
    if (verdict !== undefined) return verdict;
  }
  return undefined;
}

/** Each of these conditions must be True, where the controller reports it. */
export function expects(...types: string[]): Check {
  return (report) => {
    const reported = types.flatMap((type) => report.condition(type) ?? []);
    const unmet = reported.find(({ status, isStale }) => status !== 'True' && !isStale);
    if (unmet !== undefined) return progressing(describeCondition(unmet));
    return reported.some(({ isStale }) => isStale) ? NOT_OBSERVED : undefined;
  };
}

/** Each of these conditions must be reported, and True. */
export function requires(...types: string[]): Check {
  return (report) => {
    const missing = types.find((type) => report.condition(type) === undefined);
    return expects(...types)(report) ?? (missing ? progressing(`it has no ${missing} condition yet`) : undefined);
  };
}

/** A condition that matches one of the patterns holds the object up. A pattern is `Type=Status` or `Type=Status/Reason`. */
export function waitsOn(...patterns: string[]): Check {
  return verdictOn(progressing, patterns);
}

/** Like `waitsOn`, for conditions from which the object cannot recover. */
export function failsOn(...patterns: string[]): Check {
  return verdictOn(failed, patterns);
}

export function verdictOn(verdict: (reason: string) => Health, patterns: readonly string[]): Check {
  const matches = ({ type, status, reason }: ReadCondition): boolean =>
    patterns.includes(`${type}=${status}`) || patterns.includes(`${type}=${status}/${reason}`);
  return (report) => {
    const found = report.currentConditions.find(matches);
    return found && verdict(describeCondition(found));
  };
}

/** A field of the status must have one of the `good` values. With one of the `final` ones, the object has failed. */
export function requiresField(path: string, good: readonly string[], final: readonly string[] = []): Check {
  return (report) => {
    const value = report.text(path);
    if (value === '') return progressing(`it has no ${path} yet`);
    return good.includes(value)
      ? undefined
      : (final.includes(value) ? failed : progressing)(report.describeField(path));
  };
}

/** Applies a rule to each entry of a list in the status, and names the entry by its field at `namePath`. */
export function inEach(path: string, noun: string, namePath: string, rule: Rule): Check {
  return (report) => firstVerdictOfParts(report.parts(path), noun, namePath, rule);
}

export function firstVerdictOfParts(parts: Report[], noun: string, namePath: string, rule: Rule): Health | undefined {
  for (const part of parts) {
    const verdict = firstVerdict(rule, part);
    if (verdict) return { ...verdict, reason: `${`${noun} ${part.text(namePath)}`.trim()}: ${verdict.reason}` };
  }
  return undefined;
}

/** Controllers leave out a count of 0. */
export function shortfall(count: number | undefined, wanted: number, what: string): Health | undefined {
  return (count ?? 0) < wanted ? progressing(`${count ?? 0} of ${wanted} ${what}`) : undefined;
}

export function surplus(count: number | undefined = 0, wanted: number): Health | undefined {
  return count > wanted ? progressing(`${count - wanted} old replicas are still running`) : undefined;
}
