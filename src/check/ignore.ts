import { KeelsonError } from '../core/errors.js';
import { didYouMean, nearest } from '../core/suggest.js';
import { type Finding, type RuleName, RULES } from './finding.js';

/** A rule, alone or for one kind or one object: `immutable`, `immutable:Job` or `immutable:Job/migrate`. */
export type IgnoredRule = RuleName | `${RuleName}:${string}`;

export type FindingTest = (finding: Pick<Finding, 'rule' | 'object'>) => boolean;

/** Throws for a name that is no rule's, since a misspelt name would otherwise hide nothing, in silence. */
export function ignoredBy(entries: unknown): FindingTest {
  if (!Array.isArray(entries)) throw new KeelsonError('ignore must be a list of the names of rules');
  const ignored = new Set(entries.map(String).map(normalised));
  return ({ rule, object }) => {
    const ofKind = `${rule}:${object?.kind.toLowerCase()}`;
    return (
      ignored.has(rule) || (object !== undefined && (ignored.has(ofKind) || ignored.has(`${ofKind}/${object.name}`)))
    );
  };
}

/** The entry with its kind in lower case. */
function normalised(entry: string): string {
  const [, rule, kind = '', name = ''] = /^([^:]*)(:[\w-]+)(\/.+)?$/s.exec(entry) ?? ['', entry];
  const known = Object.keys(RULES);
  if (known.includes(rule)) return rule + kind.toLowerCase() + name;
  if (rule.includes(':')) throw new KeelsonError(`"${entry}" is not RULE, RULE:KIND or RULE:KIND/NAME`);
  const hint = didYouMean(rule, known) || `; the nearest is "${nearest(rule, known, 1)[0]}"`;
  throw new KeelsonError(`there is no rule "${rule}" to ignore${hint}`);
}
