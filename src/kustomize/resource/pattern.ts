import { errorAt, type Place } from '../../yaml/nodes.js';

export type Matcher = (text: string) => boolean;

/**
 * Matches the patterns that mean the same in Go and JavaScript and cannot backtrack far: the characters of names, dots,
 * and at most one `.*`.
 */
const SIMPLE = /^[\w .:/@=,-]*(?:\.\*[\w .:/@=,-]*)?$/;

/**
 * Compiles a regular expression from a kustomization. It has Go's syntax (RE2), and must run in linear time since it is
 * untrusted. Most are plain names, so the RE2 engine is loaded only for those that need it.
 */
export async function compilePattern(pattern: string, reach: 'whole' | 'anywhere', place: Place): Promise<Matcher> {
  if (/^[\w:/-]*$/.test(pattern)) return (text) => (reach === 'whole' ? text === pattern : text.includes(pattern));
  const source = reach === 'whole' ? `^(?:${pattern})$` : pattern;
  if (pattern.split('|').every((choice) => SIMPLE.test(choice) && (reach === 'whole' || !choice.includes('*')))) {
    const native = new RegExp(source.replaceAll('.', '[^\\n]'), 'u');
    return (text) => native.test(text);
  }
  const { compileGoRegExp, GoRegExpError } = await import('../../core/formats/go-regexp.js');
  try {
    const compiled = compileGoRegExp(source);
    return (text) => compiled.test(text);
  } catch (error) {
    if (!(error instanceof GoRegExpError)) throw error;
    const problem = error.isCertain ? 'is not a valid regular expression:' : 'is a regular expression that is';
    throw errorAt(place, `${JSON.stringify(pattern)} ${problem} ${error.detail}`);
  }
}
