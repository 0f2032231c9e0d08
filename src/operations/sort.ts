// `kubectl get --sort-by`.
import { KeelsonError } from '../core/errors.js';
import { compareBytewise, type Json } from '../core/json/data.js';
import { parseQuantity, type Quantity } from '../core/quantity.js';
import { jsonPath, order } from './json-path.js';

/** Thrown by a sorter whose JSONPath finds nothing in any of the objects. */
export class NothingToSortBy extends KeelsonError {}

/**
 * Returns a function that sorts items by a JSONPath, as `get --sort-by` does. Quantities and numbers go by size, and other
 * text by its bytes. Items that lack the field come first, in reverse order. If two or more items are given and all lack
 * the field, that is an error. `objectOf` gives the object that the path is looked up in.
 *
 * @example
 * const oldestFirst = sorterBy('.metadata.creationTimestamp')(pods, (pod) => pod);
 */
export function sorterBy(path: string): <Item>(items: readonly Item[], objectOf: (item: Item) => object) => Item[] {
  const find = jsonPath(path);
  return (items, objectOf) => {
    if (items.length < 2) return [...items];
    const keyed = items.map((item) => {
      const [value] = find(objectOf(item));
      return { item, value, quantity: quantityIn(value) };
    });
    if (keyed.every(({ value }) => value === undefined))
      throw new NothingToSortBy(`cannot sort by ${JSON.stringify(path)}, which none of the objects has`);
    const present = keyed.filter(({ value }) => value !== undefined);
    present.sort((a, b) =>
      a.quantity && b.quantity ? a.quantity.compare(b.quantity) : compare(a.value!, b.value!, path),
    );
    return [...keyed.filter(({ value }) => value === undefined).reverse(), ...present].map(({ item }) => item);
  };
}

function quantityIn(value: Json | undefined): Quantity | undefined {
  try {
    return typeof value === 'string' && /^[\d.+-]+(?:[a-zA-Z]{1,2}\d*)?$/.test(value)
      ? parseQuantity(value)
      : undefined;
  } catch {
    return undefined;
  }
}

function compare(a: Json, b: Json, path: string): number {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  if (typeof a === 'string' && typeof b === 'string') return compareBytewise(a, b);
  if ([a, b].every((each) => typeof each === 'number' || typeof each === 'bigint')) return order(a, b);
  throw new KeelsonError(`cannot sort by ${JSON.stringify(path)}, which must find only text or only numbers`);
}
