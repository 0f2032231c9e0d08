// Decides which older copy of an object is whose older self. Folders for several clusters often hold objects of one name.
import { addToGroup } from '../core/json/data.js';
import { stringifyJson } from '../core/json/stringify-json.js';
import type { Given } from '../core/manifest-input.js';

/** An older self, or `'ambiguous'` if different copies are equally likely. */
export type Pairing = Given | 'ambiguous';

/**
 * Pairs the copies of one object. A copy goes with an older one in the same file, or else in the file whose path ends most
 * like its own. An older copy that has such a successor serves no other file.
 */
export function pairCopies(copies: readonly Given[], older: readonly Given[]): Map<Given, Pairing> {
  if (copies.length === 1 && older.length === 1) return new Map([[copies[0]!, older[0]!]]);
  const pairs = new Map<Given, Pairing>();
  let unclaimed = older;
  const deepest = older.reduce((most, each) => Math.max(most, stepsOf(each).length), 0) + 1;
  for (let depth = deepest; depth >= 0 && unclaimed.length > 0; depth--) {
    const endOf = (each: Given): string => (depth === 0 ? '' : stepsOf(each).slice(-depth).join('/'));
    const byEnd = new Map<string, Given[]>();
    for (const each of unclaimed) addToGroup(byEnd, endOf(each), each);
    const choosers = new Map<string, (copy: Given) => Pairing>();
    for (const copy of copies) {
      const end = endOf(copy);
      if (pairs.has(copy) || !byEnd.has(end)) continue;
      if (!choosers.has(end)) choosers.set(end, chooserAmong(byEnd.get(end)!));
      pairs.set(copy, choosers.get(end)!(copy));
    }
    unclaimed = unclaimed.filter((each) => !choosers.has(endOf(each)));
  }
  return pairs;
}

/** A copy that is unchanged is its own older self. Of the different copies in one file, an apply has left the last. */
function chooserAmong(candidates: readonly Given[]): (copy: Given) => Pairing {
  const byContent = new Map(candidates.map((each) => [stringifyJson(each.object), each]));
  const isClear = byContent.size === 1 || new Set(candidates.map(({ source }) => source?.file)).size === 1;
  return ({ object }) => byContent.get(stringifyJson(object)) ?? (isClear ? candidates.at(-1)! : 'ambiguous');
}

function stepsOf({ source }: Given): string[] {
  return (source?.file ?? '').split(/[/\\]/).filter((step) => step !== '.');
}

/** The message for an object whose pairing is ambiguous. */
export const AMBIGUOUS_OLDER_SELF =
  'was judged as a create, since several objects have its name, and nothing tells which was its older self';
