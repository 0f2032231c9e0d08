import { KeelsonError } from '../../core/errors.js';
import { noteSecretCopies, type SourceLocation } from '../../core/source.js';
import type { BuildContext } from '../context.js';
import type { Resource } from '../resource/resource.js';
import { secretValuesOf } from './secret-values.js';

/** What `blame` reads of a finished build. */
export interface Histories {
  resources: readonly Resource[];
  context: BuildContext;
}

const kept = new WeakMap<object, Histories>();

/** Ties a build's nodes to its result: for a diff, which masks copies of Secret values, and with `history` for `blame`. */
export function withHistories<Built extends object>(
  built: Built & { sources?: readonly SourceLocation[] },
  resources: readonly Resource[],
  context: BuildContext,
): Built {
  const secrets = secretValuesOf(context);
  if (!secrets.isEmpty)
    built.sources?.forEach((source, index) => noteSecretCopies(source, () => secrets.copiesIn(resources[index]!)));
  if (context.options.history === true) kept.set(built, { resources, context });
  return built;
}

export function historiesOf(built: object): Histories {
  const histories = kept.get(built);
  if (histories === undefined) throw new KeelsonError('blame needs the very result of a build with { history: true }');
  return histories;
}
