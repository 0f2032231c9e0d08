import { getOwn, setOwn } from '../core/json/data.js';
import type { FieldPath } from '../core/json/field-path.js';
import { Quantity } from '../core/quantity.js';
import { MASK } from '../core/redaction.js';
import { didYouMean } from '../core/suggest.js';
import type { Decoded, DecodedObject } from '../schema/decode.js';
import { changedPaths, isMapping } from './equality.js';
import type { RuleName } from './finding.js';
import type { Subject } from './subject.js';

/**
 * A place in a decoded object, which rules read and report on. The field may be absent: reading it then gives Go's zero
 * value, as in the server's own code. Decoding has already ensured that a value has the type that its schema names.
 */
export class Field {
  readonly subject: Subject;
  readonly parent: Field | undefined;
  /** The field's name, its key in a map, or its index in a list. */
  readonly key: string | number;
  #value: Decoded | undefined;
  #old: Field | undefined;
  #involved: readonly Field[] = [];

  private constructor(subject: Subject, value: Decoded | undefined, parent?: Field, key: string | number = '') {
    this.subject = subject;
    this.#value = value ?? undefined;
    this.parent = parent;
    this.key = key;
  }

  /** The field that is a whole object. For an update, `old` is the root of its older self. */
  static rootOf(subject: Subject, value: Decoded | undefined, old?: Field): Field {
    const root = new Field(subject, value);
    root.#old = old;
    return root;
  }

  /** A field whose value is not part of a decoded object, but is reported at a path of the subject. */
  static placedAt(subject: Subject, path: FieldPath, value: Decoded): Field {
    const field = path.reduce((parent: Field, step) => parent.at(step), Field.rootOf(subject, undefined));
    field.#value = value ?? undefined;
    return field;
  }

  get value(): Decoded | undefined {
    return this.#value;
  }

  get path(): FieldPath {
    return this.parent === undefined ? [] : [...this.parent.path, this.key];
  }

  get root(): Field {
    return this.parent?.root ?? this;
  }

  /** The same path in the object's older self. It is `undefined` unless the object is judged as an update. */
  get old(): Field | undefined {
    return this.parent === undefined ? this.#old : this.parent.old?.at(this.key);
  }

  /** Whether the field is present, as a pointer that is not nil. An empty string or list is present. */
  get isSet(): boolean {
    return this.#value !== undefined;
  }

  /** Whether the field has Go's zero value: it is absent, `''`, 0, `false`, or an empty list or map. */
  get isEmpty(): boolean {
    return isMapping(this.#value) || Array.isArray(this.#value) ? this.size === 0 : !this.#value;
  }

  get isTrue(): boolean {
    return this.#value === true;
  }

  get text(): string {
    return typeof this.#value === 'string' ? this.#value : '';
  }

  get number(): number {
    return typeof this.#value === 'number' || typeof this.#value === 'bigint' ? Number(this.#value) : 0;
  }

  get quantity(): Quantity | undefined {
    return this.#value instanceof Quantity ? this.#value : undefined;
  }

  /** The number of items of a list, or of entries of a map. */
  get size(): number {
    return Array.isArray(this.#value) ? this.#value.length : this.#keys.length;
  }

  /** The items of a list, or the entries of a map. An item that was removed is left out, and the others keep their index. */
  get parts(): Field[] {
    const keys = Array.isArray(this.#value) ? Object.keys(this.#value).map(Number) : this.#keys;
    return keys.map((key) => this.at(key));
  }

  /** Whether the value is a Secret's, so that a message may name neither it nor anything that is worked out from it. */
  get isSecret(): boolean {
    return this.subject.isSecret(this.path, this.#value ?? '');
  }

  /** The value as a message may name it. */
  get quoted(): string {
    return this.isSecret ? MASK : this.subject.quote(this.path, this.#value ?? '');
  }

  /** `didYouMean` for the value. The nearest name would give a Secret's value away, so there is then no hint. */
  suggest(candidates: readonly string[]): string {
    return this.isSecret ? '' : didYouMean(this.text, this.subject.secretCopies.without(candidates));
  }

  /** The field at a path below this one. */
  at(key: string | number, ...deeper: (string | number)[]): Field {
    const held = this.#value;
    const value = isMapping(held) ? getOwn(held, String(key)) : Array.isArray(held) ? held[Number(key)] : undefined;
    const child = new Field(this.subject, value, this, key);
    return deeper.reduce((field: Field, step) => field.at(step), child);
  }

  /** Equality as the server tests it for updates: quantities by their amount, and an empty list or map as an absent one. */
  equals(other: Field): boolean {
    return changedPaths(this, other.#value).length === 0;
  }

  /** Changes the field, as a default does, and adds the mappings above it. `undefined` removes it. */
  set(value: Decoded | undefined): void {
    const { parent, key } = this;
    if (parent === undefined || (value === undefined && !this.isSet)) return;
    if (!parent.isSet) parent.set({});
    const holder = parent.#value as DecodedObject;
    if (value === undefined) delete holder[key];
    else setOwn(holder, String(key), value);
    this.#value = value;
  }

  /** This field, for a refusal that other fields have a part in. If an overlay has changed one of those, it is blamed. */
  given(...others: readonly Field[]): Field {
    const field = new Field(this.subject, this.#value, this.parent, this.key);
    field.#old = this.#old;
    field.#involved = [...this.#involved, ...others];
    return field;
  }

  /** Reports that the server refuses this field. `problem` reads as a sentence about it: "must be at least 1". */
  refuse(problem: string, rule: RuleName = 'invalid'): void {
    const involved = this.#involved.map(({ path }) => path);
    this.subject.report(rule, this.path, problem, involved);
  }

  /** Like `refuse`, with the value as the sentence's subject: `"80a" is not a port`. */
  refuseValue(problem: string): void {
    this.refuse(`${this.subject.quote(this.path, this.#value ?? '')} ${problem}`);
  }

  get #keys(): string[] {
    return isMapping(this.#value) ? Object.keys(this.#value) : [];
  }
}
