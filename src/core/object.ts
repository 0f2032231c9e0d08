import type { Quantity } from './quantity.js';
import type { SourceLocation, Warning } from './source.js';

/** Names the object that another one belongs to. */
export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

/** An entry of `metadata.managedFields`: the fields that one field manager owns. */
export interface ManagedFieldsEntry {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  time?: string;
  fieldsType?: string;
  fieldsV1?: Record<string, unknown>;
  subresource?: string;
}

/** The metadata of an object that was read from the server. Timestamps are the server's strings. */
export interface ObjectMeta {
  name: string;
  /** Absent where the kind is cluster-scoped. */
  namespace?: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: string;
  generateName?: string;
  generation?: number;
  deletionTimestamp?: string;
  deletionGracePeriodSeconds?: number;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  finalizers?: string[];
  managedFields?: ManagedFieldsEntry[];
  /** @deprecated The server no longer sets it. */
  selfLink?: string;
}

/** The metadata of an object to be written. An `ObjectMeta` that was read is assignable to it. */
export interface ObjectMetaInput {
  name?: string | undefined;
  /** By default the client's namespace. */
  namespace?: string | undefined;
  uid?: string | undefined;
  resourceVersion?: string | undefined;
  creationTimestamp?: string | Date | null | undefined;
  generateName?: string | undefined;
  generation?: number | bigint | undefined;
  deletionTimestamp?: string | Date | undefined;
  deletionGracePeriodSeconds?: number | bigint | undefined;
  labels?: Record<string, string | undefined> | undefined;
  annotations?: Record<string, string | undefined> | undefined;
  ownerReferences?: OwnerReference[] | undefined;
  finalizers?: string[] | undefined;
  managedFields?: (Omit<ManagedFieldsEntry, 'time'> & { time?: string | Date | undefined })[] | undefined;
  /** @deprecated The server no longer sets it. */
  selfLink?: string | undefined;
}

/** What every object that was read has, whatever its kind. */
export interface ObjectBase {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
}

/** What every object to be written has, whatever its kind. */
export interface InputBase {
  apiVersion: string;
  kind: string;
  metadata: ObjectMetaInput;
}

/** The fields of a kind that has no type. They are `any`, like the result of `JSON.parse`. */
export interface UntypedFields {
  // oxlint-disable-next-line typescript/no-explicit-any -- `unknown` would need a cast at each step of `spec.a.b`.
  [field: string]: any;
}

/** An object of any kind, as read from the server. */
export interface KubeObject extends ObjectBase, UntypedFields {}

/** An object of any kind, to be written. */
export interface KubeObjectInput extends InputBase, UntypedFields {}

/** The types into which the recursive types, such as `DeepReadonly`, do not descend. */
export type Scalar = string | number | bigint | boolean | Date | Quantity | null | undefined;

/** A value that is read-only at every depth, such as a cached object. Every write verb accepts one. */
export type DeepReadonly<Value> = unknown extends Value
  ? Value
  : Value extends Scalar | ((...args: never[]) => unknown)
    ? Value
    : Value extends readonly (infer Item)[]
      ? readonly DeepReadonly<Item>[]
      : ReadonlyFields<Value>;

/**
 * Makes each field deeply read-only, except the symbol-keyed field of `Typed`, whose types the verbs need unchanged.
 */
export type ReadonlyFields<Fields> = {
  readonly [Field in keyof Fields]: Field extends symbol ? Fields[Field] : DeepReadonly<Fields[Field]>;
};

/**
 * A `DeepReadonly` in which a `Quantity`, which is sent as a string, fits wherever any number and any string do. Only
 * parameters have this type, so that a program can read a field of an input type as `number | string`.
 */
export type WithQuantities<Value> = unknown extends Value
  ? Value
  : WithQuantitiesInside<Value> | (number | string extends Value ? Quantity : never);

type WithQuantitiesInside<Value> = Value extends Scalar | ((...args: never[]) => unknown)
  ? Value
  : Value extends readonly (infer Item)[]
    ? readonly WithQuantities<Item>[]
    : GivenFields<Value>;

/** The fields of one object in a `WithQuantities`. */
export type GivenFields<Fields> = {
  readonly [Field in keyof Fields]: Field extends symbol ? Fields[Field] : WithQuantities<Fields[Field]>;
};

/** An object of any kind, as the parameter of a function that does not change it. */
export type ReadonlyInput = ReadonlyFields<InputBase>;

/** The objects of some files, or of a build. */
export interface Manifests {
  objects: KubeObjectInput[];
  /** `sources[i]` is where `objects[i]` was written. */
  sources: SourceLocation[];
  warnings: Warning[];
  /** The files and other sources that held no object. It is absent if there are none. A pruning apply warns of each. */
  emptySources?: string[];
}

/** A shallow copy without `metadata.managedFields`, which kubectl also hides when it prints an object. */
export function withoutManagedFields<Read extends InputBase>(object: Read): Read {
  const { managedFields: _managers, ...metadata } = object.metadata;
  return { ...object, metadata };
}

/** The owner that manages an object, if one does. */
export function controllerOf({ metadata }: Pick<ReadonlyInput, 'metadata'>): Readonly<OwnerReference> | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller === true);
}

/** Wraps objects in the `v1` `List` in which kubectl prints several objects. */
export function listOf(items: readonly InputBase[], metadata: object = {}): object {
  return { apiVersion: 'v1', kind: 'List', metadata, items };
}
