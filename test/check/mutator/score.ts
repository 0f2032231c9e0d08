// The figures of a run of the mutator, and its disagreements as text.
import { formatFieldPath } from '../../../src/core/json/field-path.js';
import type { Trial } from './trials.js';

const UNDECODABLE = /cannot be handled as|strict decoding error|cannot unmarshal|unrecognized type/;
const LONGEST_TEXT = 300;

export function scoreOf(trials: Trial[]) {
  const withOutcome = (outcome: string) => trials.filter(({ verdict }) => verdict.outcome === outcome);
  const [accepted, refused] = [withOutcome('accepted'), withOutcome('refused')];
  return {
    accepted,
    refused,
    /** Those that the server read and then refused. No check of types or field names finds them. */
    refusedByRules: refused.filter(({ verdict }) => !UNDECODABLE.test(verdict.message)),
    falseErrors: accepted.filter(isCaught),
    misses: refused.filter((trial) => !isCaught(trial)),
    unanswered: withOutcome('none'),
    thrown: trials.filter(({ thrown }) => thrown !== undefined),
  };
}

const isCaught = ({ errors }: Trial) => errors.length > 0;

export const shareCaught = (refused: Trial[]) => refused.filter(isCaught).length / refused.length;

/** With `showsObjects`, each group's example is printed whole, and otherwise only around its change. */
export function report(trials: Trial[], { showsObjects = false } = {}): string {
  const { accepted, refused, refusedByRules, falseErrors, misses, unanswered, thrown } = scoreOf(trials);
  const caught = (some: Trial[]) =>
    `${some.filter(isCaught).length} of ${some.length} (${(100 * shareCaught(some) || 0).toFixed(1)}%)`;
  const section = (title: string, some: Trial[], reasonOf: (trial: Trial) => string) =>
    some.length === 0 ? [] : [title, ...groups(some, reasonOf, showsObjects), ''];
  return [
    ...section('Misses, by what the server says', misses, serverReason),
    ...section(
      'False errors, by what check says',
      falseErrors,
      ({ errors: [{ path, message }] }) => `${path}: ${message}`,
    ),
    ...section('Mutants that the server did not answer', unanswered, ({ object }) => object.kind),
    ...section('Errors that check threw', thrown, (trial) => trial.thrown!),
    `mutants: ${trials.length}, of which ${trials.length - accepted.length - refused.length} have no verdict that holds for every cluster`,
    `false errors: ${falseErrors.length} in ${accepted.length} accepted`,
    `caught: ${caught(refused)}`,
    `caught, of those that pass decoding: ${caught(refusedByRules)}`,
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
