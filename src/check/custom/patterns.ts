// The `pattern`s of a schema. They have Go's syntax (RE2), and run in linear time since a schema is untrusted.
import type { RE2JS } from 're2js';

import { messageOf } from '../../core/errors.js';

/** A short pattern can compile to a thousand times its size, so the cache is emptied when it holds this many instructions. */
const MAX_CACHED_INSTRUCTIONS = 500_000;

const ESCAPE_OR_NAMED_GROUP = /\\Q.*?(?:\\E|$)|\\.|\(\?P?<\w+>/gs;

/** Compiled patterns. One run of `check` shares them, since generated CRDs repeat a few patterns many times. */
export class Patterns {
  readonly #cache = new Map<string, RE2JS>();
  #instructions = 0;
  #engine: typeof RE2JS | undefined;

  /** Why Go refuses a pattern, if it does. The first call loads the RE2 engine. */
  async problemOf(source: string): Promise<string | undefined> {
    this.#engine ??= (await import('re2js')).RE2JS;
    try {
      this.#compiled(source);
      return undefined;
    } catch (error) {
      return messageOf(error).replace('error parsing regexp: ', '');
    }
  }

  /** Whether a pattern matches anywhere in a text. `problemOf` must have passed the pattern. */
  matches(source: string, text: string): boolean {
    return this.#compiled(source).test(text);
  }

  #compiled(source: string): RE2JS {
    let compiled = this.#cache.get(source);
    if (compiled !== undefined) return compiled;
    if (this.#instructions > MAX_CACHED_INSTRUCTIONS) {
      this.#cache.clear();
      this.#instructions = 0;
    }
    // Go lets two groups have one name, and re2js does not. The names mean nothing here.
    compiled = this.#engine!.compile(source.replace(ESCAPE_OR_NAMED_GROUP, (part) => (part[0] === '(' ? '(' : part)));
    this.#instructions += compiled.programSize();
    this.#cache.set(source, compiled);
    return compiled;
  }
}
