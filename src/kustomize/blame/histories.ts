import { KeelsonError } from '../../core/errors.js';
import type { BuildContext } from '../context.js';
import type { Resource } from '../resource/resource.js';

/** What `blame` reads of a finished build. */
export interface Histories {
  resources: readonly Resource[];
  context: BuildContext;
}

const kept = new WeakMap<object, Histories>();

/** Ties a build's nodes to its result, if the build was asked to keep its history. */
export function withHistories<Built extends object>(
  built: Built,
  resources: readonly Resource[],
  context: BuildContext,
): Built {
  if (context.options.history === true) kept.set(built, { resources, context });
  return built;
}

export function historiesOf(built: object): Histories {
  const histories = kept.get(built);
  if (histories === undefined) throw new KeelsonError('blame needs the very result of a build with { history: true }');
  return histories;
}
