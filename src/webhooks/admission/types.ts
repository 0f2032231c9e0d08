import type { Kind } from '../../core/kind.js';
import type { ObjectMeta } from '../../core/object.js';
import type { LabelSelector, Selector } from '../../core/selectors/selector.js';

/** What a request does. A patch is an `UPDATE`, and an exec or a port-forward a `CONNECT`. */
export type Operation = 'CREATE' | 'UPDATE' | 'DELETE' | 'CONNECT';

/** Who made a request. */
export interface UserInfo {
  username: string;
  uid?: string;
  groups: string[];
  extra?: Record<string, string[]>;
}

/** Which field a denial is about. The API server passes it on among the `causes` of its `Status`. */
export interface DenyOptions {
  /** Such as `spec.ports[0].name`, or `['spec', 'ports', 0, 'name']`. */
  field?: string | readonly (string | number)[] | undefined;
  /** The cause's type, such as `FieldValueRequired` or `FieldValueForbidden`. By default `FieldValueInvalid`. */
  reason?: string | undefined;
}

/** What an admission hook is given beside its object. */
export interface AdmissionContext<Read> {
  operation: Operation;
  /** The stored object, on an `UPDATE` or a `DELETE`. */
  previous: Read | undefined;
  user: UserInfo;
  /** Whether nothing will be stored. The hook must then change nothing elsewhere. */
  dryRun: boolean;
  /** Such as `status`. It is `undefined` for a request on the object itself. */
  subresource: string | undefined;
  /** The name in the request. It is `undefined` while the server has yet to generate one. */
  name: string | undefined;
  namespace: string | undefined;
  /** Aborts when the hook's time is up, or the API server stops waiting for it. */
  signal: AbortSignal;
  /** Refuses the request. The hook goes on, so it can name each field that is wrong. */
  deny: (message: string, options?: DenyOptions) => void;
  /** Shows the user a warning, whether or not the request is allowed. */
  warn: (message: string) => void;
}

type SetOnCreate = 'name' | 'uid' | 'resourceVersion' | 'creationTimestamp';

/** An object that a mutating hook may change. A new one has no uid yet, and with `generateName` no name. */
export type Draft<Read> = {
  [Field in keyof Read]: Field extends 'metadata'
    ? Omit<ObjectMeta, SetOnCreate> & Partial<Pick<ObjectMeta, SetOnCreate>>
    : Read[Field];
};

/** Changes the draft in place, or returns an object of the same kind to take its place. */
export type Mutate<Read, Input> = (
  draft: Draft<Read>,
  context: AdmissionContext<Read>,
) => void | Draft<Read> | Input | Promise<void | Draft<Read> | Input>;

/** Allows the request unless it calls `deny` or throws. On a `DELETE`, its object is the stored one. */
export type Validate<Read> = (object: Read, context: AdmissionContext<Read>) => void | Promise<void>;

/** One of the `rules` of a webhook configuration, without its operations. */
export interface ResourceRule {
  apiGroups: readonly string[];
  apiVersions: readonly string[];
  resources: readonly string[];
  scope?: 'Cluster' | 'Namespaced' | '*' | undefined;
}

/** A CEL expression that must hold for the API server to call a webhook. */
export interface MatchCondition {
  name: string;
  expression: string;
}

/** What `validating` takes. All but `path` and `timeoutSeconds` act only through the webhook's configuration. */
export interface AdmissionOptions {
  /** By default controller-runtime's, such as `/validate-shop-example-v1-site`. */
  path?: string | undefined;
  /** By default `CREATE` and `UPDATE`. */
  operations?: readonly Operation[] | undefined;
  /** Subresources whose writes reach the hook too, such as `status`. They must carry the hook's own kind. */
  subresources?: readonly string[] | undefined;
  /** In place of the kind's own resource, for a kind that travels elsewhere, as a Scale does to `deployments/scale`. */
  rules?: readonly ResourceRule[] | undefined;
  /** What becomes of a request if the webhook cannot be reached, or runs out of time. By default `Fail`. */
  failurePolicy?: 'Fail' | 'Ignore' | undefined;
  /** `NoneOnDryRun` for a hook that changes something elsewhere unless `dryRun` is set. By default `None`. */
  sideEffects?: 'None' | 'NoneOnDryRun' | undefined;
  /** From 1 to 30. By default 10. */
  timeoutSeconds?: number | undefined;
  /** `Exact` leaves out requests in the kind's other versions. By default they are converted for the hook. */
  matchPolicy?: 'Equivalent' | 'Exact' | undefined;
  namespaceSelector?: Selector | undefined;
  objectSelector?: Selector | undefined;
  matchConditions?: readonly MatchCondition[] | undefined;
}

/** What `mutating` takes. */
export interface MutatingOptions extends AdmissionOptions {
  /** `IfNeeded` calls the hook again if a later one has changed the object. By default `Never`. */
  reinvocationPolicy?: 'Never' | 'IfNeeded' | undefined;
}

/** Fields of a webhook's entry in its configuration, as the API spells them. */
export interface WebhookRegistration {
  readonly admissionReviewVersions: readonly string[];
  readonly failurePolicy: 'Fail' | 'Ignore';
  readonly sideEffects: 'None' | 'NoneOnDryRun';
  readonly timeoutSeconds: number;
  readonly matchPolicy?: 'Equivalent' | 'Exact';
  readonly reinvocationPolicy?: 'Never' | 'IfNeeded';
  readonly namespaceSelector?: LabelSelector;
  readonly objectSelector?: LabelSelector;
  readonly matchConditions?: readonly MatchCondition[];
}

/** What `mutating` and `validating` give. */
export interface AdmissionWebhook {
  readonly type: 'mutating' | 'validating';
  readonly path: string;
  /** The very value that was given, so a defined resource still has its `plural` and `scope`. */
  readonly kind: Kind<unknown, unknown>;
  readonly operations: readonly Operation[];
  readonly subresources: readonly string[];
  readonly rules: readonly ResourceRule[] | undefined;
  readonly registration: WebhookRegistration;
  readonly hook: (object: never, context: never) => unknown;
}
