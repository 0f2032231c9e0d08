import { KeelsonError } from '../../core/errors.js';
import { checkKind, groupKindOf, type Kind } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput, ObjectMetaInput } from '../../core/object.js';
import { checkOptions } from '../../core/options.js';
import { checkPath } from '../path.js';

/**
 * An object's fields in another version. `apiVersion` and `kind` are set for you. The labels, the annotations and the
 * `status` are each kept, unless they are given. The rest of the metadata is always kept.
 */
export type Converted<Input> = {
  [Field in keyof Input as Field extends 'apiVersion' | 'kind' | 'metadata' | symbol ? never : Field]: Input[Field];
} & { metadata?: ObjectMetaInput | undefined };

/** Converts one object, which it may change. `signal` aborts when the API server stops waiting. */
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
>(
  older: Kind<OlderRead, OlderInput>,
  newer: Kind<NewerRead, NewerInput>,
  options: NoInfer<ConvertingOptions<OlderRead, OlderInput, NewerRead, NewerInput>>,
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
