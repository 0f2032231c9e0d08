import { closest, distance } from 'fastest-levenshtein';

/** Returns `; did you mean "x"?` for the candidate that `word` is probably a typo of, or `''` if none is close. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const meant = probablyMeant(word, candidates);
  return meant === undefined ? '' : `; did you mean ${JSON.stringify(meant)}?`;
}

/** The candidate that `word` is probably a typo of, if one is close. */
export function probablyMeant(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  const nearest = closest(word.toLowerCase(), lowered);
  const isNear = distance(word.toLowerCase(), nearest) <= Math.max(2, Math.floor(word.length / 4));
  return isNear ? candidates[lowered.indexOf(nearest)] : undefined;
}

/** Lists a few texts for a message, and counts the rest. */
export function listSome(texts: readonly string[]): string {
  return texts.length <= 4 ? texts.join(', ') : `${texts.slice(0, 3).join(', ')} and ${texts.length - 3} more`;
}

/** The `count` candidates that are nearest to `word` by edit distance, nearest first. */
export function nearest(word: string, candidates: readonly string[], count: number): string[] {
  const ranked = [...new Set(candidates)].map((candidate) => ({ candidate, distance: distance(word, candidate) }));
  return ranked
    .sort((a, b) => a.distance - b.distance)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/**
 * Whether two names differ by no more than a slip of the hand: in case or separators, or by one letter of a long word.
 * This is stricter than `didYouMean`, since it serves as evidence. `web-v1` and `web-v2` are two names.
 */
export function isMisspelling(name: string, other: string): boolean {
  const [words, otherWords] = [name, other].map((each) => each.toLowerCase().split(/[-_.]/)) as [string[], string[]];
  if (words.join('') === otherWords.join('')) return name !== other;
  const differing = words.flatMap((word, index) =>
    word === otherWords[index] ? [] : [[word, otherWords[index] ?? '']],
  );
  if (words.length !== otherWords.length || differing.length !== 1) return false;
  const [a, b] = differing[0] as [string, string];
  const isSwap = distance(a, b) === 2 && a.split('').sort().join() === b.split('').sort().join();
  return /^[a-z]{5,}$/.test(a) && /^[a-z]{5,}$/.test(b) && (distance(a, b) === 1 || isSwap);
}
