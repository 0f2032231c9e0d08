import type { KubeObject } from '../../core/object.js';
import type { Applied } from '../run/applied.js';
import { identityOf, type Item } from '../run/items.js';

/** What one run did to one object. */
export interface Write {
  item: Item;
  /** What the server held just before, or `undefined` if there was no such object. */
  before: KubeObject | undefined;
  after: KubeObject;
}

/** The write of an object that existed. */
export type Update = Write & { before: KubeObject };

/** The objects that a run has changed, in order. An object that the input holds twice is one write. */
export function writesIn(applied: Iterable<Applied>): Write[] {
  const writes = new Map<string, Write>();
  for (const { item, before, outcome } of applied) {
    const identity = identityOf(item.target);
    writes.set(identity, { item, before: (writes.get(identity) ?? { before }).before, after: outcome.object });
  }
  return [...writes.values()].filter(
    ({ before, after }) => before?.metadata.resourceVersion !== after.metadata.resourceVersion,
  );
}
