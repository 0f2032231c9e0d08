// How a build tells `apply` that its kustomization chose the order of the objects. The note is a hidden property of each
// source, so that it survives when a caller joins or filters the arrays of builds.
import type { SourceLocation } from '../source.js';

/** A kustomization's `sortOptions`, where they ask for something other than the default order. */
export interface ChosenOrder {
  source: SourceLocation;
  /** The kinds that `legacySortOptions` list. With `fifo` there are none, and every object's place is chosen. */
  kinds: readonly string[] | undefined;
}

const CHOSEN_ORDER = Symbol.for('keelson.chosenOrder');

export function noteChosenOrder(source: SourceLocation, order: ChosenOrder): void {
  Object.defineProperty(source, CHOSEN_ORDER, { value: order });
}

export function chosenOrderOf(source: SourceLocation | undefined): ChosenOrder | undefined {
  return (source as { [CHOSEN_ORDER]?: ChosenOrder } | undefined)?.[CHOSEN_ORDER];
}
