// The types that the verbs derive from the two types of a kind: the one that is read, and the one that is written.
import type { Typed } from '../core/kind.js';
import type { DeepReadonly, ObjectBase, Scalar } from '../core/object.js';

/** A JSON merge patch: any field may be left out, `null` removes one, and a list is replaced whole. */
export type MergePatch<Value> = unknown extends Value
  ? Value
  : Value extends Scalar
    ? Value
    : Value extends readonly (infer Item)[]
      ? readonly DeepReadonly<Item>[]
      : MergeFields<Value>;

/** The fields of one object in a merge patch. An error shows this name, where it would otherwise spell out each field. */
export type MergeFields<Value> = {
  [Field in keyof Value as Exclude<Field, symbol>]?: MergePatch<Value[Field]> | null | undefined;
};

/** A strategic merge patch: a merge patch whose list items are patches too, and which may hold directives. */
export type StrategicPatch<Value> = unknown extends Value
  ? Value
  : Value extends Scalar
    ? Value
    : Value extends readonly (infer Item)[]
      ? readonly StrategicPatch<Item>[]
      : StrategicFields<Value>;

/** The fields of one object in a strategic merge patch. A map, such as `limits`, takes a directive as one more key. */
export type StrategicFields<Value> = {
  [Field in keyof Value as Exclude<Field, symbol>]?: StrategicPatch<Value[Field]> | null | undefined;
} & (string extends keyof Value ? unknown : Directives);

/**
 * The directives of a strategic merge patch:
 * https://github.com/kubernetes/community/blob/master/contributors/devel/sig-api-machinery/strategic-merge-patch.md
 */
export interface Directives {
  $patch?: 'merge' | 'replace' | 'delete' | undefined;
  $retainKeys?: readonly string[] | undefined;
  [list: `$setElementOrder/${string}` | `$deleteFromPrimitiveList/${string}`]: readonly unknown[] | undefined;
}

/** Some of an object's fields, at any depth, as a server-side apply takes them. */
export type PartialInput<Value> = unknown extends Value
  ? Value
  : Value extends Scalar
    ? Value
    : Value extends readonly (infer Item)[]
      ? readonly PartialInput<Item>[]
      : PartialFields<Value>;

/** The fields of one object in a `PartialInput`. */
export type PartialFields<Value> = {
  [Field in keyof Value as Exclude<Field, symbol>]?: PartialInput<Value[Field]> | undefined;
};

/**
 * `Checked` for a typed kind. For an untyped kind it is `object`, which unlike an index signature also accepts an
 * interface.
 */
export type IfTyped<Input, Checked> = string extends keyof Input ? object : unknown extends Input ? object : Checked;

/**
 * The object that `update` passes to `change`. It has the input type, but a mapping that every read returns, such as
 * `spec`, is not optional.
 */
export type Draft<Read, Input> = Input & {
  [Field in keyof Read & keyof Input as IsMapping<Read[Field]> extends true ? Field : never]: Draft<
    Read[Field],
    NonNullable<Input[Field]>
  >;
};

type IsMapping<Value> = undefined extends Value
  ? false
  : [Value] extends [readonly unknown[]]
    ? false
    : [Value] extends [object]
      ? true
      : false;

declare const notWhole: unique symbol;

/** Marks a type whose objects lack some of their fields, which writing them back would erase. */
export interface NotWhole {
  readonly [notWhole]: 'this object is not whole; use patch or update';
}

/** A parameter of this type does not accept an object that is marked `NotWhole`. */
export interface Whole {
  readonly [notWhole]?: never;
}

/** An object of which only the metadata was read. It can name its object in any verb but `create` and `replace`. */
export interface MetadataOnly<Read, Input> extends ObjectBase, Typed<Read, Input>, NotWhole {}

/**
 * Matches only a union of object types, as in a loop over objects of several kinds. The compiler would infer `Read`
 * from just one member of a union, so the verbs have a separate overload with this type.
 */
export type Mixed<Given> = Given & (true extends IsUnion<Given> ? unknown : never);

export type IsUnion<Member, All = Member> = Member extends unknown ? ([All] extends [Member] ? false : true) : never;
