// The `pattern`s of a schema, which have Go's syntax.
import type * as GoRegExps from '../../core/formats/go-regexp.js';

/** A short pattern can compile to a thousand times its size, so the cache is emptied when it holds this many instructions. */
const MAX_CACHED_INSTRUCTIONS = 500_000;

/** Compiled patterns. One run of `check` shares them, since generated CRDs repeat a few patterns many times. */
export class Patterns {
  readonly #cache = new Map<string, GoRegExps.GoRegExp | GoRegExps.GoRegExpError>();
  #instructions = 0;
  #engine: typeof GoRegExps | undefined;

  /** Why a pattern does not compile, if it does not. The first call loads the engine. */
  async faultOf(source: string): Promise<GoRegExps.GoRegExpError | undefined> {
    this.#engine ??= await import('../../core/formats/go-regexp.js');
    const compiled = this.#compiled(source);
    return compiled instanceof Error ? compiled : undefined;
  }

  /**
   * Whether a pattern matches anywhere in a text, or `undefined` if the pattern does not compile or the search may cost more
   * than `budget` has left. `faultOf` must have seen the pattern.
   */
  matches(source: string, text: string, budget: { remaining: number }): boolean | undefined {
    const compiled = this.#compiled(source);
    if (compiled instanceof Error) return undefined;
    const cost = this.#engine!.costOfSearch(compiled, text.length);
    if (cost > budget.remaining) return undefined;
    budget.remaining -= cost;
    return compiled.test(text);
  }

  #compiled(source: string): GoRegExps.GoRegExp | GoRegExps.GoRegExpError {
    if (this.#cache.has(source)) return this.#cache.get(source)!;
    if (this.#instructions > MAX_CACHED_INSTRUCTIONS) {
      this.#cache.clear();
      this.#instructions = 0;
    }
    try {
      const compiled = this.#engine!.compileGoRegExp(source);
      this.#instructions += compiled.programSize();
      this.#cache.set(source, compiled);
    } catch (error) {
      if (!(error instanceof this.#engine!.GoRegExpError)) throw error;
      this.#cache.set(source, error);
    }
    return this.#cache.get(source)!;
  }
}
