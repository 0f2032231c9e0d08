// Small readers that check configuration against its expected shape as Go's decoder does, and keep its places.
import { didYouMean } from '../../core/suggest.js';
import { errorAt, type Place, type YamlNode } from '../../yaml/nodes.js';
import { resolveScalar, type ScalarValue } from '../../yaml/resolve.js';
import { describeType } from '../tree.js';

/** Reads one field. An absent or null one gives the type's zero value. `parent` is the place to blame for that. */
export type Decoder<Value> = (node: YamlNode | undefined, field: string, parent: Place) => Value;

export type Decoded<Reader> = Reader extends Decoder<infer Value> ? Value : never;

/** A path or other text, and where it was written. */
export interface Located {
  text: string;
  place: Place;
}

/** Configuration follows YAML 1.1, in which `yes` is a boolean. */
function valueOf(node: YamlNode | undefined): ScalarValue | undefined {
  if (node === undefined) return null;
  return node.type === 'scalar' ? resolveScalar(node, 'kubectl') : undefined;
}

function refuse(node: YamlNode, field: string, expected: string): never {
  const value = valueOf(node);
  const found = value === undefined ? describeType(node) : `a ${typeof value === 'bigint' ? 'number' : typeof value}`;
  const hint = expected === 'a string' && value !== undefined ? '; put it in quotes' : '';
  throw errorAt(node, `${field} must be ${expected}, not ${found}${hint}`);
}

export const text: Decoder<string> = (node, field) => {
  const value = valueOf(node);
  return value === null ? '' : typeof value === 'string' ? value : refuse(node!, field, 'a string');
};

export const located: Decoder<Located> = (node, field, parent) => ({
  text: text(node, field, parent),
  place: node ?? parent,
});

export const flag: Decoder<boolean> = (node, field) => {
  const value = valueOf(node);
  return value === null ? false : typeof value === 'boolean' ? value : refuse(node!, field, 'true or false');
};

export const integer: Decoder<number> = (node, field) => {
  const value = valueOf(node);
  return value === null ? 0 : Number.isInteger(value) ? (value as number) : refuse(node!, field, 'a whole number');
};

/** For a field that is read elsewhere, or not at all. */
export const anything: Decoder<YamlNode | undefined> = (node) => (valueOf(node) === null ? undefined : node);

/** For a field whose absence means something other than its zero value. */
export function optional<Value>(decode: Decoder<Value>): Decoder<Value | undefined> {
  return (node, field, parent) => (valueOf(node) === null ? undefined : decode(node, field, parent));
}

export function listOf<Item>(decode: Decoder<Item>): Decoder<Item[]> {
  return (node, field) => {
    if (node?.type === 'sequence') return node.items.map((item) => decode(item, `each item of ${field}`, node));
    return valueOf(node) === null ? [] : refuse(node!, field, 'a list');
  };
}

export function mapOf<Value>(decode: Decoder<Value>): Decoder<Map<string, Value>> {
  return (node, field) => {
    if (node?.type !== 'mapping')
      return valueOf(node) === null ? new Map<string, Value>() : refuse(node!, field, 'a mapping');
    return new Map([...node.entries].map(([key, value]) => [key, decode(value, `${field}.${key}`, node)]));
  };
}

export type Shape = Record<string, Decoder<unknown>>;
export type Fields<Of extends Shape> = { [Field in keyof Of]: Decoded<Of[Field]> } & { place: Place };

/** Field names ignore case, as in Go. An unknown one is an error, unless kustomize too reads past it there. */
export function record<Of extends Shape>(
  shape: Of,
  unknownFields: 'refuse' | 'ignore' = 'refuse',
): Decoder<Fields<Of>> {
  const names = Object.keys(shape);
  const byLowerCase = new Map(names.map((name) => [name.toLowerCase(), name]));
  return (node, field, parent) => {
    if (node?.type !== 'mapping' && valueOf(node) !== null) refuse(node!, field, 'a mapping');
    const given = new Map<string, YamlNode>();
    for (const [key, value] of node?.type === 'mapping' ? node.entries : []) {
      const name = byLowerCase.get(key.toLowerCase());
      if (name !== undefined) given.set(name, value);
      else if (unknownFields === 'refuse')
        throw errorAt(value, `unknown field ${JSON.stringify(key)}${didYouMean(key, names)}`);
    }
    const place = node ?? parent;
    const fields = names.map((name) => [name, shape[name]!(given.get(name), name, place)]);
    return { ...Object.fromEntries(fields), place } as Fields<Of>;
  };
}
