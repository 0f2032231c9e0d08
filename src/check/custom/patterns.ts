// The `pattern`s of a schema. They have Go's syntax (RE2), and run in linear time since a schema is untrusted.
import { messageOf } from '../../core/errors.js';

/** A compiled pattern, or the reason why Go refuses it. */
export type Pattern = { test(text: string): boolean } | { problem: string };

const ESCAPE_OR_NAMED_GROUP = /\\Q.*?(?:\\E|$)|\\.|\(\?P?<\w+>/gs;

/** Patterns by their source. One run of `check` shares them, since generated CRDs repeat a few patterns many times. */
export class Patterns {
  readonly #compiled = new Map<string, Pattern>();

  /** Compiles patterns for `get`. The RE2 engine is loaded only if there is one. */
  async compile(sources: Iterable<string>): Promise<void> {
    for (const source of sources) if (!this.#compiled.has(source)) this.#compiled.set(source, await compiled(source));
  }

  get(source: string): Pattern {
    return this.#compiled.get(source)!;
  }
}

async function compiled(source: string): Promise<Pattern> {
  const { RE2JS } = await import('re2js');
  try {
    // Go lets two groups have one name, and re2js does not. The names mean nothing here.
    return RE2JS.compile(source.replace(ESCAPE_OR_NAMED_GROUP, (part) => (part.startsWith('(') ? '(' : part)));
  } catch (error) {
    return { problem: messageOf(error).replace('error parsing regexp: ', '') };
  }
}
