import { KeelsonError } from '../../core/errors.js';
import { checkKind, groupKindOf, type Kind } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput, ObjectMetaInput } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import type { Quantity } from '../../core/quantity.js';
import { checkPath } from '../path.js';

/**
 * An object's fields in another version. `apiVersion` and `kind` are set for you. The labels, the annotations and the
 * `status` are each kept, unless they are given. The rest of the metadata is always kept.
 */
export type Converted<Input> = {
  [Field in keyof Input as Field extends 'apiVersion' | 'kind' | 'metadata' | symbol ? never : Field]: Input[Field];
} & { metadata?: ObjectMetaInput | undefined };

/**
 * Converts one object, which it may change. `signal` aborts when the API server stops waiting. It is called several
 * times for the parts of objects that a server-side apply converts, with stand-ins for the absent fields.
 */
export type Convert<From, To> = (
  object: From,
  context: { signal: AbortSignal },
) => Converted<To> | Promise<Converted<To>>;

/** What `converting` takes. */
export interface ConvertingOptions<OlderRead, OlderInput, NewerRead, NewerInput> {
  /** From the first version to the second. */
  up: Convert<OlderRead, NewerInput>;
  /** From the second version to the first. */
  down: Convert<NewerRead, OlderInput>;
  /** By default `/convert`, which any number of conversions can share. */
  path?: string | undefined;
}

type FieldsOf<Value> = Value extends unknown ? keyof Value : never;
type FieldOf<Value, Name> = Value extends unknown ? (Name extends keyof Value ? Value[Name] : never) : never;

/** The paths of the fields of `Given` that `Known` lacks, down to six levels. */
type UnknownFields<Given, Known, Path extends string = '', Depth extends 0[] = []> = Depth['length'] extends 6
  ? never
  : unknown extends Given | Known
    ? never
    : Given extends readonly (infer Item)[]
      ? UnknownFields<Item, Extract<Known, readonly unknown[]>[number], Path, [...Depth, 0]>
      : Given extends Date | Uint8Array | Quantity
        ? never
        : Given extends object
          ? string extends keyof Given | FieldsOf<Known>
            ? never
            : {
                [Name in keyof Given & string]: `${Path}${Name}` extends 'apiVersion' | 'kind' | 'metadata'
                  ? never
                  : Name extends FieldsOf<Extract<Known, object>>
                    ? UnknownFields<Given[Name], FieldOf<Known, Name>, `${Path}${Name}.`, [...Depth, 0]>
                    : [Given[Name]] extends [undefined]
                      ? never
                      : `${Path}${Name}`;
              }[keyof Given & string]
          : never;

/** The compiler lets a function return more fields than its type names, so `converting` asks for them by name. */
type Refusing<Paths> = [Paths] extends [never] ? unknown : { 'returns a field that the other version lacks': Paths };

/** What `converting` gives. */
export interface ConversionWebhook {
  readonly type: 'converting';
  readonly path: string;
  /** The very values that were given, so a defined resource still has its `plural` and `scope`. */
  readonly kinds: readonly [older: Kind<unknown, unknown>, newer: Kind<unknown, unknown>];
  readonly up: (object: never, context: { signal: AbortSignal }) => unknown;
  readonly down: (object: never, context: { signal: AbortSignal }) => unknown;
}

/**
 * A webhook that converts a custom kind between two versions. Several are chained, so that v1 reaches v3 through v2.
 *
 * @example
 * converting(v1.Site, v2.Site, {
 *   up: ({ spec }) => ({ spec: { hosts: [spec.host] } }),
 *   down: ({ spec }) => ({ spec: { host: spec.hosts[0] } }),
 * });
 */
export function converting<
  OlderRead = KubeObject,
  OlderInput = KubeObjectInput,
  NewerRead = KubeObject,
  NewerInput = KubeObjectInput,
  Up = unknown,
  Down = unknown,
>(
  older: Kind<OlderRead, OlderInput>,
  newer: Kind<NewerRead, NewerInput>,
  options: NoInfer<ConvertingOptions<OlderRead, OlderInput, NewerRead, NewerInput>> & {
    up: (object: NoInfer<OlderRead>, context: { signal: AbortSignal }) => Up;
    down: (object: NoInfer<NewerRead>, context: { signal: AbortSignal }) => Down;
  } & NoInfer<Refusing<UnknownFields<Awaited<Up>, NewerInput> | UnknownFields<Awaited<Down>, OlderInput>>>,
): ConversionWebhook {
  if (groupKindOf(checkKind(older)) !== groupKindOf(checkKind(newer)) || older.apiVersion === newer.apiVersion) {
    const given = `${older.apiVersion} ${older.kind} and ${newer.apiVersion} ${newer.kind}`;
    throw new KeelsonError(`converting needs two versions of one kind, not ${given}`);
  }
  checkOptions('converting', options, ['up', 'down', 'path']);
  const { up, down, path = '/convert' } = options;
  if (typeof up !== 'function' || typeof down !== 'function')
    throw new KeelsonError('converting needs the functions "up" and "down"');
  return { type: 'converting', path: checkPath(path), kinds: [older, newer], up, down };
}
