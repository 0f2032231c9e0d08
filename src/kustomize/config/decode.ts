// Decoders that turn the YAML nodes of a kustomization into typed values. They accept what Go's JSON decoder accepts
// for kustomize's structs, and they keep each value's place in its file for error messages.
import { didYouMean } from '../../core/suggest.js';
import { errorAt, type Place, type YamlNode } from '../../yaml/nodes.js';
import { resolveScalar, type ScalarValue } from '../../yaml/read/resolve.js';
import { describeType } from '../resource/tree.js';

/** Describes the field that is being decoded, for error messages. */
export interface FieldContext {
  field: string;
  /** The place that an error names if the field is absent. */
  parent: Place;
  /**
   * kustomize decodes a kustomization strictly. In a plugin's configuration or a file of replacements, it ignores
   * unknown fields and accepts a number where a string is expected.
   */
  strict: boolean;
  /** Called for each unknown field that is ignored. */
  onUnknown?: ((key: string, place: Place, known: readonly string[]) => void) | undefined;
}

/** Decodes one field. As in Go, an absent or null field gives the type's zero value. */
export type Decoder<Value> = (node: YamlNode | undefined, site: FieldContext) => Value;

export type Decoded<Reader> = Reader extends Decoder<infer Value> ? Value : never;

/** A path or other text, and where it was written. */
export interface Located {
  text: string;
  place: Place;
}

/** A scalar's value, or `undefined` for a collection. A kustomization is YAML 1.1, in which `yes` is a boolean. */
function valueOf(node: YamlNode | undefined): ScalarValue | undefined {
  if (node === undefined) return null;
  return node.type === 'scalar' ? resolveScalar(node, 'kubectl') : undefined;
}

function refuse(node: YamlNode, { field }: FieldContext, expected: string): never {
  const value = valueOf(node);
  const found = value === undefined ? describeType(node) : `a ${typeof value === 'bigint' ? 'number' : typeof value}`;
  const hint = expected === 'a string' && value !== undefined ? '; put it in quotes' : '';
  throw errorAt(node, `${field} must be ${expected}, not ${found}${hint}`);
}

export const text: Decoder<string> = (node, site) => {
  const value = valueOf(node);
  if (value === null) return '';
  return typeof value === 'string' || (value !== undefined && !site.strict)
    ? String(value)
    : refuse(node!, site, 'a string');
};

export const located: Decoder<Located> = (node, site) => ({ text: text(node, site), place: node ?? site.parent });

export const flag: Decoder<boolean> = (node, site) => {
  const value = valueOf(node);
  return value === null ? false : typeof value === 'boolean' ? value : refuse(node!, site, 'true or false');
};

export const integer: Decoder<number> = (node, site) => {
  const value = valueOf(node);
  return value === null ? 0 : Number.isInteger(value) ? (value as number) : refuse(node!, site, 'a whole number');
};

/** Keeps the node undecoded, for a field with free content such as `valuesInline`. */
export const anything: Decoder<YamlNode | undefined> = (node) => (valueOf(node) === null ? undefined : node);

/** Decodes an enum. An absent field means the first word. */
export function oneOf<const Word extends string>(...words: [Word, ...Word[]]): Decoder<Word> {
  return (node, site) => {
    const given = text(node, site) || words[0];
    const word = words.find((each) => each === given);
    if (word === undefined) throw errorAt(node!, `${site.field} must be one of ${words.join(', ')}`);
    return word;
  };
}

/** Gives `undefined` for an absent field, where that must be told from the zero value. */
export function optional<Value>(decode: Decoder<Value>): Decoder<Value | undefined> {
  return (node, site) => (valueOf(node) === null ? undefined : decode(node, site));
}

export function listOf<Item>(decode: Decoder<Item>): Decoder<Item[]> {
  return (node, site) => {
    if (node?.type !== 'sequence') return valueOf(node) === null ? [] : refuse(node!, site, 'a list');
    return node.items.map((item) => decode(item, { ...site, field: `each item of ${site.field}`, parent: node }));
  };
}

export function mapOf<Value>(decode: Decoder<Value>): Decoder<Map<string, Value>> {
  return (node, site) => {
    if (node?.type !== 'mapping')
      return valueOf(node) === null ? new Map<string, Value>() : refuse(node!, site, 'a mapping');
    const siteOf = (key: string): FieldContext => ({ ...site, field: `${site.field}.${key}`, parent: node });
    return new Map([...node.entries].map(([key, value]) => [key, decode(value, siteOf(key))]));
  };
}

export type Shape = Record<string, Decoder<unknown>>;
export type Fields<Of extends Shape> = { [Field in keyof Of]: Decoded<Of[Field]> } & {
  place: Place;
  /** Where one of the fields was written. For an absent field, it is the mapping's place. */
  placeOf(this: void, field: keyof Of): Place;
};

/** Decodes a mapping with known fields, like a Go struct. As in Go, field names are matched whatever their case. */
export function record<Of extends Shape>(shape: Of): Decoder<Fields<Of>> {
  const names = Object.keys(shape);
  const byLowerCase = new Map(names.map((name) => [name.toLowerCase(), name]));
  return (node, site) => {
    if (node?.type !== 'mapping' && valueOf(node) !== null) refuse(node!, site, 'a mapping');
    const given = new Map<string, YamlNode>();
    for (const [key, value] of node?.type === 'mapping' ? node.entries : []) {
      const name = byLowerCase.get(key.toLowerCase());
      if (name !== undefined) given.set(name, value);
      else if (site.strict) throw errorAt(value, `unknown field ${JSON.stringify(key)}${didYouMean(key, names)}`);
      else site.onUnknown?.(key, value, names);
    }
    const place = node ?? site.parent;
    const fields: Record<string, unknown> = { place, placeOf: (field: string): Place => given.get(field) ?? place };
    for (const name of names)
      fields[name] = shape[name]!(given.get(name), {
        field: name,
        parent: place,
        strict: site.strict,
        onUnknown: site.onUnknown,
      });
    return fields as Fields<Of>;
  };
}
