import type { KubeObject } from '../../core/object.js';
import type { ApplyOptions } from '../options.js';
import type { Outcome } from '../outcome.js';
import type { Item } from './items.js';

/** The options of an apply, and the one that only `diff` sets. */
export interface ApplierOptions extends ApplyOptions {
  /** Marks the run as a diff, which leaves the last-applied annotation as it is. `onCompared` gets each item's two states. */
  diff?: { onCompared: (live: KubeObject | undefined, merged: KubeObject, item: Item) => void } | undefined;
}

/** An object before and after an apply. */
export interface BeforeAndAfter {
  /** What the server held just before the write, or `undefined` for a new object. */
  live: KubeObject | undefined;
  /** What the server holds after the write, or would hold after a dry run. */
  object: KubeObject;
}

/** The record of one object's apply, which the wait and the prune go on from. */
export interface Applied {
  item: Item;
  /** What the server held just before the write, or `undefined` for a new object. */
  before: KubeObject | undefined;
  outcome: Outcome;
}
