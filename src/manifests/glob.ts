import { existsSync, readdirSync, statSync } from 'node:fs';
import { posix, relative, resolve, sep } from 'node:path';

import { KeelsonError } from '../core/errors.js';
import { compareBytewise } from '../core/json/data.js';
import { accessing } from './read-file.js';

export const GLOB_CHARACTER: RegExp = /[*?[]/;

/**
 * Compiles a pattern as Go's `filepath.Match` does. `*`, `?` and `[…]` never match a separator. A backslash escapes the
 * next character, except on Windows, where it is a separator.
 */
export function pathMatcher(pattern: string): (path: string) => boolean {
  const literal = (text: string): string => `\\u{${text.codePointAt(0)!.toString(16)}}`;
  const source = pattern
    .replaceAll(sep, '/')
    .replace(/\*+|\[(\^?)((?:\\.|[^\]\\])+)\]|\\.|./gsu, (part, negation?: string, set?: string) => {
      if (set !== undefined)
        return `[${negation}${set.replace(/\\(.)|[^-]/gsu, (each, escaped?: string) => literal(escaped ?? each))}]`;
      if (part.startsWith('*')) return '[^/]*';
      return part === '?' ? '[^/]' : literal(part.replace(/^\\(?=.)/s, ''));
    });
  try {
    const compiled = new RegExp(`^${source}$`, 'u');
    return (path) => compiled.test(path);
  } catch {
    throw new KeelsonError(`${pattern} is not a valid pattern`);
  }
}

export type PathTest = (path: string) => boolean;

/**
 * Tests paths against patterns much as `.gitignore` does. A pattern with no slash matches a file or folder of that name
 * anywhere. Any other starts at `cwd`, and `**` in it stands for any number of folders. A folder takes in all below it.
 */
export function excludedBy(patterns: readonly string[], cwd: string): PathTest {
  const stepsOf = (path: string): string[] => relative(cwd, resolve(cwd, path)).split(sep);
  const compiled = patterns.map((pattern) => {
    if (pattern === '') throw new KeelsonError('a pattern to exclude is empty');
    const steps = /[/\\]./.test(pattern) ? stepsOf(pattern) : ['**', ...stepsOf(pattern)];
    return steps.map((step) => (step === '**' ? undefined : pathMatcher(step)));
  });
  return (path) => {
    const steps = compiled.length === 0 ? [] : stepsOf(path);
    return compiled.some((matchers) => {
      // How many of the path's steps the pattern so far may have taken, in ascending order.
      let taken = [0];
      for (const matches of matchers) {
        taken = matches
          ? taken.flatMap((count) => (count < steps.length && matches(steps[count]!) ? count + 1 : []))
          : [...steps.keys(), steps.length].slice(taken[0] ?? Infinity);
      }
      return taken.length > 0;
    });
  };
}

/** The paths that match a pattern, sorted, as Go's `filepath.Glob` gives them. A relative pattern starts at `cwd`. */
export function glob(pattern: string, cwd: string = ''): string[] {
  if (!GLOB_CHARACTER.test(pattern)) return existsSync(resolve(cwd, pattern)) ? [pattern] : [];
  const slashed = pattern.replaceAll(sep, '/');
  const matches = pathMatcher(posix.basename(slashed));
  return glob(posix.dirname(slashed), cwd)
    .filter((folder) => statSync(resolve(cwd, folder), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) =>
      accessing(folder, () => readdirSync(resolve(cwd, folder)))
        .sort(compareBytewise)
        .filter((name) => matches(name))
        .map((name) => posix.join(folder, name)),
    );
}
