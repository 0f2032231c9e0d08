import type { Kind, ObjectOf } from '../../core/kind.js';
import type { KubeObject, ReadonlyInput, WithQuantities } from '../../core/object.js';
import type { ConditionInput } from '../../status/conditions.js';
import type { ReconcileContext, ReconcileResult } from '../options.js';
import type { KeptChild } from './keep.js';

/** What `applyChildren` takes. `false`, `null` and `undefined` stand for no child, as in `wanted && Service({ … })`. */
export type Child = ReadonlyInput | KeptChild | false | null | undefined;

/** The object that the cluster holds for a child. For a kept child, it is the object that `keep` was given. */
export type LiveChild<Given> =
  Given extends KeptChild<infer Kept> ? Kept : Given extends Kind<unknown, unknown> ? ObjectOf<Given> : undefined;

/** What `applyChildren` takes after the children. */
export interface ApplyChildrenOptions {
  /** Takes over an object that has a child's name and no controller. It is then deleted with its owner. */
  adopt?: boolean | undefined;
}

type InputOf<Read> = Read extends Kind<unknown, infer Input> ? (unknown extends Input ? Read : Input) : Read;
type Settable<Status> = unknown extends Status
  ? Readonly<Record<string, unknown>>
  : { readonly [Field in keyof Status]?: WithQuantities<Status[Field]> | null | undefined };

/** Some of the fields of a kind's status. */
export type StatusFields<Read> = 'status' extends keyof InputOf<Read>
  ? Settable<Exclude<InputOf<Read>['status'], null | undefined>>
  : Readonly<Record<string, never>>;

/** Gathers changes to an object's status, which are sent in one write when the run has ended, even by throwing. */
export interface StatusWriter<Read = KubeObject> {
  /** Replaces each given field of the status whole, and keeps the others. `undefined` or `null` removes a field. */
  set: (fields: StatusFields<Read>) => void;
  /** Adds or replaces one condition, and keeps the others. `lastTransitionTime` moves only with its status. */
  condition: (condition: ConditionInput) => void;
  /** Removes the condition of this type, if there is one. */
  removeCondition: (type: string) => void;
}

/** What a running controller gives a reconcile beside its object. */
export interface ManagedContext<Read = KubeObject> extends ReconcileContext {
  /**
   * Applies objects server-side, in order, as children of the object at hand, and gives them as the cluster holds them.
   * One that exists and is not this owner's is a `NotOwnedError`. When the run has ended without an error, the children
   * that an earlier run applied and no call of this run gave are deleted.
   *
   * @example
   * const [deployment] = await applyChildren([deploymentFor(site), site.spec.exposed && serviceFor(site)]);
   */
  applyChildren: <const Children extends readonly Child[]>(
    children: Children,
    options?: ApplyChildrenOptions,
  ) => Promise<{ -readonly [Index in keyof Children]: LiveChild<Children[Index]> }>;
  /**
   * Copies of the cached objects of a kind in `owns` whose controller is the object at hand, oldest first.
   *
   * @example
   * await applyChildren([...children(Job).slice(-3).map(keep), isDue && jobFor(backup)]);
   */
  children: <Owned = KubeObject>(kind: Kind<Owned, unknown>) => Owned[];
  /** The object's status. Writing it in this way causes no further run. */
  status: StatusWriter<Read>;
  /** Whether the cluster serves a kind that the controller names as `optional`. */
  isInstalled: (kind: Kind<unknown, unknown>) => boolean;
}

/** A reconcile that may use all of `ManagedContext`. Any `Reconcile` is one. */
export type ManagedReconcile<Read> = (
  object: Read,
  context: ManagedContext<Read>,
) => ReconcileResult | void | Promise<ReconcileResult | void>;
