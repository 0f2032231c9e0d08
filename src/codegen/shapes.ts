// A CRD has no `$ref`, so it repeats a type at each place that uses it. Each such shape is declared once, under its
// shortest name, and its other names become aliases.
import { compareBytewise } from '../core/json/data.js';
import type { TypePair } from './well-known.js';

/** One place in a schema that has a shape. */
export interface Occurrence {
  names: TypePair;
  /** The doc comments of the two types themselves. */
  comments: Record<keyof TypePair, string[]>;
  /** What follows each type's name in its declaration. It includes the fields' doc comments. */
  bodies: TypePair;
}

/** A doc comment, a string literal, a field's name, or else, captured, a word that may name a type. */
const TOKEN = /\/\*\*[^]*?\*\/|'(?:\\.|[^'\\])*'|[\w$]+\??:|([\w$.]+)/g;

/** The anonymous object types of one file. */
export class Shapes {
  readonly #groups = new Map<string, Occurrence[]>();
  /** For each name, the first name that was given to its shape. */
  readonly #firstNames = new Map<string, string>();

  /** The types of an occurrence's fields must have been added before it. */
  add(occurrence: Occurrence): void {
    const { names, bodies } = occurrence;
    const key = (bodies.read + bodies.input).replace(
      TOKEN,
      (token, word = '') => this.#firstNames.get(word as string) ?? token,
    );
    const group = this.#groups.get(key) ?? [];
    this.#groups.set(key, group);
    group.push(occurrence);
    this.#firstNames.set(names.read, group[0]!.names.read).set(names.input, group[0]!.names.input);
  }

  /** The text of each occurrence, by the name of its read type. */
  *declarations(): Generator<[name: string, text: string], void> {
    for (const group of this.#groups.values()) {
      const [main, ...others] = group.toSorted(
        ({ names: a }, { names: b }) => a.read.length - b.read.length || compareBytewise(a.read, b.read),
      );
      yield [main!.names.read, interfacesOf(main!)];
      for (const { names, comments } of others) {
        const own = comments.read.join() === main!.comments.read.join() ? [] : comments.read;
        const aliases = SIDES.flatMap((side) => [...own, `export type ${names[side]} = ${main!.names[side]};`]);
        yield [names.read, aliases.join('\n')];
      }
    }
  }
}

const SIDES = ['read', 'input'] as const;

export function interfacesOf({ names, comments, bodies }: Occurrence): string {
  return SIDES.map((side) => [...comments[side], `export interface ${names[side]}${bodies[side]}`].join('\n')).join(
    '\n\n',
  );
}
