import { KeelsonError } from './errors.js';
import type {
  GivenFields,
  InputBase,
  KubeObject,
  KubeObjectInput,
  ObjectBase,
  ReadonlyFields,
  ReadonlyInput,
  UntypedFields,
} from './object.js';

declare const kindTypes: unique symbol;

/**
 * Carries the types with which a kind is read and written, so that a verb can infer them. The field does not exist at
 * run time.
 */
export interface Typed<Read, Input> {
  readonly [kindTypes]?: { read: Read; input: Input };
}

/** Names a kind, such as `{ apiVersion: 'apps/v1', kind: 'Deployment' }`. Any object of that kind is a `Kind` too. */
export interface Kind<Read = KubeObject, Input = KubeObjectInput> extends Typed<Read, Input> {
  readonly apiVersion: string;
  readonly kind: string;
}

/** A kind that can also be called, to make an object that the compiler checks. */
export interface DefinedKind<
  Read,
  Input extends InputBase,
  Fields = Without<Input, 'apiVersion' | 'kind'>,
> extends Kind<Read, Input> {
  readonly apiVersion: Input['apiVersion'];
  readonly kind: Input['kind'];
  // The second type includes the first, which the compiler cannot see in code that is generic in the kind.
  (fields: ReadonlyFields<Fields> | GivenFields<Fields>): Input & Typed<Read, Input>;
}

/** `Omit` that keeps the named fields of a type with an index signature. */
type Without<Fields, Key> = { [Field in keyof Fields as Field extends Key ? never : Field]: Fields[Field] };

/** An object that was read, of a kind that `defineKind` made. */
export type DefinedObject<Fields, InputFields = Fields> = ObjectBase &
  Without<Fields, keyof ObjectBase> & {
    readonly [kindTypes]?: { read: DefinedObject<Fields, InputFields>; input: DefinedInput<InputFields> };
  };

/** An object to be written, of a kind that `defineKind` made. */
export type DefinedInput<Fields> = InputBase & Without<Fields, keyof InputBase>;

/** The type that is read for a kind: `ObjectOf<typeof Widget>`. */
export type ObjectOf<Named> =
  Named extends Kind<infer Read, unknown> ? (unknown extends Read ? KubeObject : Read) : never;

/**
 * Gives a kind a type. `Fields` describes an object's fields besides `apiVersion`, `kind` and `metadata`. Pass
 * `InputFields` too if writes accept more types than reads return, such as a `Date` for a timestamp.
 *
 * @example
 * const Widget = defineKind<{ spec: { size: number } }>({ apiVersion: 't.example/v1', kind: 'Widget' });
 * const widget = await kube.create(Widget({ metadata: { name: 'w' }, spec: { size: 3 } }));
 */
export function defineKind<Fields extends object = UntypedFields, InputFields extends object = Fields>(names: {
  apiVersion: string;
  kind: string;
}): DefinedKind<DefinedObject<Fields, InputFields>, DefinedInput<InputFields>>;
export function defineKind(names: { apiVersion: string; kind: string }): unknown {
  return generatedKind(checkKind(names).apiVersion, names.kind);
}

/**
 * Defines a kind from its full read and input types. The files that `keelson types` generates call this; hand-written
 * code should use `defineKind`.
 */
export function generatedKind<Read, Input extends InputBase, Fields = Without<Input, 'apiVersion' | 'kind'>>(
  apiVersion: Input['apiVersion'],
  kind: Input['kind'],
): DefinedKind<Read, Input, Fields>;
export function generatedKind(apiVersion: string, kind: string): unknown {
  const make = (fields: object): object =>
    Object.assign({ apiVersion, kind, metadata: {}, ...fields }, { apiVersion, kind });
  return Object.freeze(Object.assign(make, { apiVersion, kind }));
}

/** Whether an object is of a kind, in that kind's version. It narrows the object's type. */
export function isKind<Read = KubeObject>(object: unknown, kind: Kind<Read, unknown>): object is Read {
  const candidate = object as Partial<Kind> | null | undefined;
  return candidate?.apiVersion === kind.apiVersion && candidate.kind === kind.kind;
}

/** Splits `apps/v1`. The core group is the empty string. */
export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

/** An API group and a kind, with no version. The core group is the empty string. */
export interface GroupKind {
  group: string;
  kind: string;
}

/** The key for a kind in any of its versions, as `formatGroupKind` writes it. Tables of kinds are indexed by this key. */
export function groupKindOf({ apiVersion, kind }: Kind<unknown, unknown>): string {
  return formatGroupKind({ group: splitApiVersion(apiVersion).group, kind });
}

/** Writes `Deployment.apps`, or `Service` for the core group, as apimachinery's `GroupKind.String` does. */
export function formatGroupKind({ group, kind }: GroupKind): string {
  return group === '' ? kind : `${kind}.${group}`;
}

/** Reads what `formatGroupKind` writes. */
export function parseGroupKind(groupKind: string): GroupKind {
  const dot = groupKind.indexOf('.');
  return dot < 0 ? { group: '', kind: groupKind } : { group: groupKind.slice(dot + 1), kind: groupKind.slice(0, dot) };
}

/** kubectl's way to name an object, such as `deployment.apps/web`. */
export function qualifiedName({ apiVersion, kind, metadata }: ReadonlyInput): string {
  const { group } = splitApiVersion(apiVersion);
  return `${kind.toLowerCase()}${group === '' ? '' : `.${group}`}/${metadata.name ?? ''}`;
}

/**
 * Throws unless `apiVersion` and `kind` are set. Types cannot ensure that for JavaScript callers or for data from
 * files.
 */
export function checkKind<Named extends Kind<unknown, unknown>>(named: Named): Named {
  for (const field of ['apiVersion', 'kind'] as const) {
    const value: unknown = (named as Named | undefined)?.[field];
    if (typeof value !== 'string' || value === '') {
      throw new KeelsonError(`expected a kind or an object, but its ${field} is not set`);
    }
  }
  return named;
}
