// The figures of a run of the mutator, and its disagreements as text.
import { formatFieldPath, parseFieldPath } from '../../../src/core/json/field-path.js';
import type { Trial } from './trials.js';

const UNDECODABLE = /cannot be handled as|strict decoding error|cannot unmarshal|unrecognized type/;
const LONGEST_TEXT = 300;
/** An error names a field if its path leads to that field, into it, or to a parent at most this many levels above it. */
const PARENT_LEVELS = 2;

export function scoreOf(trials: Trial[]) {
  const withOutcome = (...outcomes: string[]) => trials.filter(({ verdict }) => outcomes.includes(verdict.outcome));
  const [accepted, refused] = [withOutcome('accepted'), withOutcome('refused')];
  const caught = refused.filter(isCaught);
  return {
    accepted,
    refused,
    /** Those that the server read and then refused. No check of types or field names finds them. */
    refusedByRules: refused.filter(({ verdict }) => !UNDECODABLE.test(verdict.message)),
    caught,
    falseErrors: accepted.filter(isCaught),
    misses: refused.filter((trial) => !isCaught(trial)),
    /** Those with no verdict that holds for every cluster. They count neither for `check` nor against it. */
    undecided: withOutcome('depends', 'none'),
    thrown: trials.filter(({ thrown }) => thrown !== undefined),
  };
}

export const isCaught = ({ errors }: Trial) => errors.length > 0;

/** Whether an error is at a field that the server blames, or at the one that was changed. */
export function isNamed({ errors, verdict, changed }: Trial): boolean {
  const unknown = Array.from(verdict.message.matchAll(/unknown field "(.*?)"/g), ([, field]) => ({ field }));
  const ofServer = [...verdict.causes, ...unknown].map(({ field }) => parseFieldPath(field ?? ''));
  const blamed = [changed.map(String), ...ofServer];
  return errors.some(({ path }) => blamed.some((field) => namesField(parseFieldPath(path), field)));
}

function namesField(path: string[], field: string[]): boolean {
  const shared = Math.min(path.length, field.length);
  const isOnTheWay = shared > 0 && path.slice(0, shared).every((step, index) => step === field[index]);
  return isOnTheWay && path.length >= field.length - PARENT_LEVELS;
}

export const shareOf = (trials: Trial[], counts: (trial: Trial) => boolean) =>
  trials.filter(counts).length / trials.length;

/** With `showsObjects`, each group's example is printed whole, and otherwise only around its change. */
export function report(trials: Trial[], { showsObjects = false } = {}): string {
  const { accepted, refused, refusedByRules, caught, falseErrors, misses, undecided, thrown } = scoreOf(trials);
  const figure = (some: Trial[], counts: (trial: Trial) => boolean) =>
    `${some.filter(counts).length} of ${some.length} (${(100 * shareOf(some, counts) || 0).toFixed(1)}%)`;
  const section = (title: string, some: Trial[], reasonOf: (trial: Trial) => string) =>
    some.length === 0 ? [] : [title, ...groups(some, reasonOf, showsObjects), ''];
  return [
    ...section('Undecided, by what the server says', undecided, serverReason),
    ...section(
      'Caught at another field than the server names',
      caught.filter((trial) => !isNamed(trial)),
      (trial) => `${trial.errors[0].path}, and not ${serverReason(trial)}`,
    ),
    ...section('Misses, by what the server says', misses, serverReason),
    ...section(
      'False errors, by what check says',
      falseErrors,
      ({ errors: [{ path, message }] }) => `${path}: ${message}`,
    ),
    ...section('Errors that check threw', thrown, (trial) => trial.thrown!),
    `mutants: ${trials.length}, of which ${undecided.length} are undecided; check finds an error in ${undecided.filter(isCaught).length} of those`,
    `false errors: ${falseErrors.length} in ${accepted.length} accepted`,
    `caught: ${figure(refused, isCaught)}`,
    `caught, of those that pass decoding: ${figure(refusedByRules, isCaught)}`,
    `named, of those caught: ${figure(caught, isNamed)}`,
  ].join('\n');
}

function serverReason({ verdict: { causes, message } }: Trial): string {
  return causes[0] ? `${causes[0].field}: ${causes[0].message}` : message;
}

/** The largest group comes first, and each is shown by its smallest mutant. */
function groups(trials: Trial[], reasonOf: (trial: Trial) => string, showsObjects: boolean): string[] {
  const byReason = new Map<string, Trial[]>();
  for (const trial of trials.toSorted((a, b) => JSON.stringify(a.object).length - JSON.stringify(b.object).length)) {
    const reason = withoutParticulars(reasonOf(trial));
    byReason.set(reason, [...(byReason.get(reason) ?? []), trial]);
  }
  return [...byReason.values()]
    .sort((a, b) => b.length - a.length)
    .flatMap(([example, ...others]) => {
      const { object, old, changed } = example;
      const around = (whole) => JSON.stringify(changed.slice(0, -1).reduce((value, step) => value?.[step], whole));
      const show = (whole) => (showsObjects ? JSON.stringify(whole) : shortened(String(around(whole))));
      return [
        `${String(others.length + 1).padStart(5)} ${shortened(reasonOf(example))}`,
        `      ${object.kind} ${shortened(formatFieldPath(changed))} in ${show(object)}`,
        ...(old ? [`      was ${show(old)}`] : []),
      ];
    });
}

/** Drops values, indexes and the way to a Pod's spec, so that one rule gives one group. */
function withoutParticulars(reason: string): string {
  return reason
    .replace(/^\S*template\.spec/, 'spec')
    .replace(/"(?:[^"\\]|\\.)*"|\{.*\}|\[.*?\]|-?\d+/g, '')
    .slice(0, 120);
}

/** One line, without the padding that makes a string too long. */
function shortened(text: string): string {
  return text
    .replace(/x{20,}/g, 'xxx…')
    .replaceAll('\n', '\\n')
    .slice(0, LONGEST_TEXT);
}
