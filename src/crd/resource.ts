// The types of a kind that `defineResource` has made.
import type { DefinedKind, Kind, Typed } from '../core/kind.js';
import type { InputBase, ObjectMeta, ObjectMetaInput } from '../core/object.js';
import type { Condition } from '../status/conditions.js';
import type { Embedded, ResourceOptions, Scope } from './options.js';
import type { StandardJsonSchema } from './standard-schema.js';

/** What is wrong with one field. */
export interface FieldProblem {
  /** Such as `spec.ports[0].name`. */
  path: string;
  message: string;
}

/** One version of a custom kind, whatever its types. */
export interface AnyResource extends Kind<unknown, unknown> {
  readonly group: string;
  readonly version: string;
  readonly plural: string;
  readonly scope: Scope;
  /** What `defineResource` was given. */
  readonly options: Readonly<ResourceOptions>;
  /** Validates an object's `spec` and `status` by the library's schemas, refinements included. It runs no CEL rule. */
  readonly validate: (object: { readonly spec?: unknown; readonly status?: unknown }) => Promise<FieldProblem[]>;
}

/** One version of a custom kind. It works wherever a generated kind does. */
export interface Resource<Read, Input extends InputBase>
  extends DefinedKind<Read, Input>, Omit<AnyResource, keyof Kind> {}

/** An object as it is read: the server has filled in its defaults. */
export interface ResourceObject<Spec, Status, Input extends InputBase> extends Typed<
  ResourceObject<Spec, Status, Input>,
  Input
> {
  apiVersion: Input['apiVersion'];
  kind: Input['kind'];
  metadata: ObjectMeta;
  spec: Spec;
  status?: Status;
}

/** An object to be written. */
export type ResourceInput<ApiVersion, KindName, Spec, Status> = undefined extends Spec
  ? { apiVersion: ApiVersion; kind: KindName; metadata: ObjectMetaInput; spec?: Spec; status?: Status | undefined }
  : { apiVersion: ApiVersion; kind: KindName; metadata: ObjectMetaInput; spec: Spec; status?: Status | undefined };

/** What `conditions: true` adds to a status. */
export interface ConditionsStatus {
  conditions?: Condition[];
  observedGeneration?: number;
}

/** The kind that `defineResource` makes of these options. */
export type ResourceOf<Options extends ResourceOptions> = Resource<
  ResourceObject<PartOf<Options, 'spec', 'output'>, StatusOf<Options, 'output'>, InputOf<Options>>,
  InputOf<Options>
>;

type InputOf<Options extends ResourceOptions> = ResourceInput<
  `${Options['group']}/${Options['version']}`,
  Options['kind'],
  PartOf<Options, 'spec', 'input'>,
  StatusOf<Options, 'input'>
>;

type Side = 'input' | 'output';

type PartOf<Options, Part extends string, Used extends Side> =
  Options extends Record<Part, infer Schema extends StandardJsonSchema>
    ? WithEmbedded<NonNullable<Schema['~standard']['types']>[Used], EmbeddedByPath<Options>, Part>
    : undefined;

type StatusOf<Options, Used extends Side> = Options extends { conditions: true }
  ? Options extends { status: unknown }
    ? NonNullable<PartOf<Options, 'status', Used>> & ConditionsStatus
    : ConditionsStatus
  : Exclude<PartOf<Options, 'status', Used>, undefined>;

type EmbeddedByPath<Options> = Options extends { fields: infer Fields }
  ? {
      [Path in keyof Fields as Fields[Path] extends { embed: unknown } ? Path : never]: Fields[Path] extends {
        embed: Embedded<infer Value>;
      }
        ? Value
        : never;
    }
  : object;

/** Puts each embedded type at its path. A part with none below it keeps its type, and the name that an editor shows. */
type WithEmbedded<Value, ByPath, Path extends string> = Path extends keyof ByPath
  ? ByPath[Path]
  : [Extract<keyof ByPath, `${Path}${'.' | '[]'}${string}`>] extends [never]
    ? Value
    : Value extends readonly (infer Item)[]
      ? WithEmbedded<Item, ByPath, `${Path}[]`>[]
      : {
          [Key in keyof Value]: WithEmbedded<
            Value[Key],
            ByPath,
            string extends Key ? `${Path}[]` : `${Path}.${Key & string}`
          >;
        };
