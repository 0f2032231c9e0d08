// The values that rules work on. They are the library's, with a little added for Kubernetes' types.
import {
  type CelList,
  celList,
  type CelMap,
  celMap,
  type CelObjectType,
  type CelUint,
  celType,
  type CelValue,
  isCelType,
  objectType,
} from '@bufbuild/cel';

import type { OpenApiSchema } from '../../schema/open-api.js';

export type MapKey = string | bigint | boolean | CelUint;

/** `schema` is set on a list that came from an object, and says whether it is a `set` or a `map`. */
export type List = CelList & { items?: CelValue[]; schema?: OpenApiSchema | undefined };

/**
 * `form` is set on a mapping that came from an object. An `object` has a schema with properties, whose names rules escape.
 * In it and in a `schemaless` mapping, null means absent.
 */
export type Mapping = CelMap & { form?: 'object' | 'map' | 'schemaless'; schema?: OpenApiSchema | undefined };

/**
 * A value of a type that the library lacks, such as an optional or a URL. The library admits no new kind of value, but it
 * passes a type value on untouched and has no operator for one, so a type value carries it.
 */
export type Opaque<Held = unknown> = CelObjectType & { held: Held };

/** What an opaque value holds, if it is no optional. Two of one type are equal if their identities are. */
export interface Identified {
  identity: string;
}

const SHORT_NAMES = new Map([
  ['google.protobuf.Timestamp', 'timestamp'],
  ['google.protobuf.Duration', 'duration'],
  ['null_type', 'null'],
]);

export function listOf(items: CelValue[], schema?: OpenApiSchema): List {
  return Object.assign(celList(items), { items, schema });
}

export function itemsOf(list: List): CelValue[] {
  return list.items ?? [...list];
}

export function mappingOf(entries: ReadonlyMap<MapKey, CelValue>, origin?: Pick<Mapping, 'form' | 'schema'>): Mapping {
  return Object.assign(celMap(entries), origin);
}

export function opaque<Held>(type: string, held: Held): Opaque<Held> {
  return Object.assign(objectType(type), { held });
}

export function isOpaque(value: CelValue): value is Opaque {
  return isCelType(value) && 'held' in value;
}

export function optionalOf(value: CelValue | undefined): Opaque<CelValue | undefined> {
  return opaque('optional', value);
}

export function isOptional(value: CelValue): value is Opaque<CelValue | undefined> {
  return isOpaque(value) && value.name === 'optional';
}

/** Stands for a field that does not fit its schema. As on the server, only a rule that reads the field fails. */
export function unreadable(expected: string): Opaque<string> {
  return opaque('unreadable', `a field is not ${expected}`);
}

export function readable<Value extends CelValue>(value: Value): Value {
  if (isOpaque(value) && value.name === 'unreadable') throw new Error(value.held as string);
  return value;
}

/** The name of a value's type, as signatures spell it. */
export function typeNameOf(value: CelValue): string {
  if (isOpaque(value)) return value.name;
  const { name } = celType(value);
  return shortTypeName(name);
}

export function shortTypeName(name: string): string {
  return SHORT_NAMES.get(name) ?? name;
}
