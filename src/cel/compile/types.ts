// The types that are known before a rule runs: those of a schema's fields, and those in a function's signature.
import type { OpenApiSchema } from '../../schema/open-api.js';
import { TYPED_FORMATS } from '../values/from-json.js';

/** A name of one capital letter is a signature's type variable. The type `object` has either a schema or `fields`. */
export interface Type {
  name: string;
  parameters: readonly Type[];
  schema?: OpenApiSchema;
  /** The fields of a type that the server itself declares, such as that of an admission request. */
  fields?: ReadonlyMap<string, Type>;
}

export const typeNamed = (name: string, ...parameters: Type[]): Type => ({ name, parameters });

/** A type that is known only when the rule runs. */
export const DYN: Type = typeNamed('dyn');

/** The type of an empty list's items, or of an empty optional's value. It yields to any other. */
export const UNBOUND: Type = typeNamed('unbound');

const SCALARS = new Map<string | undefined, string>([
  ['boolean', 'bool'],
  ['integer', 'int'],
  ['number', 'double'],
]);

const NEVER_NULL = new Set(['bool', 'bytes', 'double', 'int', 'uint', 'string', 'list', 'map', 'type']);

/** As the server's `SchemaDeclType`. It is `undefined` for a schema with no type, which rules cannot see. */
export function typeOfSchema(schema: OpenApiSchema): Type | undefined {
  const { type, format, items, additionalProperties: entries } = schema;
  if (schema['x-kubernetes-int-or-string']) return DYN;
  if (type === 'string') return typeNamed(TYPED_FORMATS.get(format)?.type ?? 'string');
  if (type === 'object' && typeof entries !== 'object') return { name: 'object', parameters: [], schema };
  const part = type === 'array' ? items : type === 'object' ? (entries as OpenApiSchema) : undefined;
  const ofParts = part && typeOfSchema(part);
  if (ofParts) return type === 'array' ? typeNamed('list', ofParts) : typeNamed('map', typeNamed('string'), ofParts);
  return SCALARS.has(type) ? typeNamed(SCALARS.get(type)!) : undefined;
}

/** Reads types with commas between, such as `map<K, list<int>>, K`. */
export function parseTypes(text: string): Type[] {
  const open: Type[][] = [[]];
  for (const [token] of text.matchAll(/\w+|[<>]/g)) {
    if (token === '<') open.push(open.at(-1)!.at(-1)!.parameters as Type[]);
    else if (token === '>') open.pop();
    else open.at(-1)!.push(typeNamed(token));
  }
  return open[0]!;
}

export function formatType({ name, parameters }: Type): string {
  return parameters.length === 0 ? name.replace('unbound', 'dyn') : `${name}(${parameters.map(formatType).join(', ')})`;
}

export function isTypeVariable({ name }: Type): boolean {
  return name.length === 1;
}

export function isUnknown({ name }: Type): boolean {
  return name === DYN.name || name === UNBOUND.name;
}

/** The type that covers both, or `undefined` if CEL does not let the two meet, as in a comparison. */
export function commonType(a: Type, b: Type): Type | undefined {
  if (a === b || a.name === 'unbound' || b.name === 'unbound') return a.name === 'unbound' ? b : a;
  if (a.name === 'dyn' || b.name === 'dyn') return DYN;
  if (a.name === 'null' && !NEVER_NULL.has(b.name)) return b;
  if (b.name === 'null' && !NEVER_NULL.has(a.name)) return a;
  if (a.name !== b.name || a.schema !== b.schema || (a.name === 'object' && a.fields !== b.fields)) return undefined;
  const parameters = a.parameters.map((each, index) => commonType(each, b.parameters[index]!));
  return parameters.every((each) => each !== undefined) ? { ...a, parameters } : undefined;
}

/** Whether a type fits a signature's. It records in `bindings` what the signature's variables then stand for. */
export function fits(type: Type, declared: Type, bindings: Map<string, Type>): boolean {
  if (isTypeVariable(declared)) {
    const common = commonType(bindings.get(declared.name) ?? UNBOUND, type);
    return common !== undefined && Boolean(bindings.set(declared.name, common));
  }
  if (declared.name === 'dyn' || type.name === 'dyn') return true;
  if (type.name === 'unbound' || (type.name === 'null' && !NEVER_NULL.has(declared.name)))
    return declared.parameters.every((each) => fits(UNBOUND, each, bindings));
  return (
    type.name === declared.name && type.parameters.every((each, at) => fits(each, declared.parameters[at]!, bindings))
  );
}

/** `fallback` stands for a variable that no argument has bound. */
export function substitute(declared: Type, bindings: ReadonlyMap<string, Type>, fallback: Type): Type {
  if (isTypeVariable(declared)) return bindings.get(declared.name) ?? fallback;
  return { ...declared, parameters: declared.parameters.map((each) => substitute(each, bindings, fallback)) };
}
