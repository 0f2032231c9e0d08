import type { Client } from '../client/client.js';
import type { Json } from '../core/data.js';
import { splitApiVersion } from '../core/kind.js';
import { type KubeObject, withoutManagedFields } from '../core/object.js';
import { writeDocuments } from '../yaml/stringify.js';
import { applyAll } from './apply-all.js';
import { checkRunOptions } from './check-options.js';
import type { ApplyInput } from './input.js';
import { identityOf } from './items.js';
import { masked } from './mask-secret.js';
import type { ApplyOptions } from './options.js';
import { ApplyError, type ApplyFailure, isApplyError } from './outcome.js';
import { unifiedDiff } from './unified-diff.js';

/** What `diff` takes: the options of the apply to come. `dryRun`, `wait`, `recreate`, `deletion` and `onOutcome` do nothing. */
export interface DiffOptions extends ApplyOptions {
  /** Compares `metadata.managedFields` too. */
  showManagedFields?: boolean | undefined;
}

/** What an apply would do to one object. A Secret's values are masked throughout. */
export interface Change {
  action: 'created' | 'configured' | 'pruned';
  /** As the server would hold it, or as it holds one that would be pruned. */
  object: KubeObject;
  /** A unified diff of `before` and `after`. */
  text: string;
  /** The object's name in that diff, such as `apps.v1.Deployment.shop.web`. It is safe as the name of a file. */
  fileName: string;
  /** The object as YAML, or empty where there is none. */
  before: string;
  after: string;
}

/**
 * Says what `apply` would change, given the same options, and changes nothing. The server works out each result, so
 * defaults and admission show. An object that would stay as it is has no entry. A failure is an `ApplyError`.
 *
 * @example
 * for (const { text } of await diff(kube, await build('overlays/prod'))) process.stdout.write(text);
 */
export async function diff(kube: Client, input: ApplyInput, options: DiffOptions = {}): Promise<Change[]> {
  checkRunOptions('diff', options);
  const lives = new Map<KubeObject, KubeObject | undefined>();
  const { recreate: _recreate, deletion: _deletion, onOutcome: _onOutcome, ...deciding } = options;
  const outcomes = await applyAll(kube, input, {
    ...deciding,
    dryRun: 'server',
    diff: { onCompared: (live, merged) => lives.set(merged, live) },
  }).catch((error: unknown) => {
    throw isApplyError(error) ? withMaskedObjects(error) : error;
  });
  const shown = (object: KubeObject): KubeObject => (options.showManagedFields ? object : withoutManagedFields(object));
  // Of two copies of one object, the last would stand.
  const lastCopies = new Map(outcomes.map((outcome) => [identityOf(outcome.object), outcome]));
  return [...lastCopies.values()].flatMap(({ action, object }) => {
    if (action === 'pruned') return changeOf(shown(object), undefined);
    const live = lives.get(object);
    return live === object ? [] : changeOf(live && shown(live), shown(object));
  });
}

function withMaskedObjects({ outcomes, failures }: ApplyError): ApplyError {
  const hide = <Holder extends Pick<ApplyFailure, 'object'>>(holder: Holder): Holder => ({
    ...holder,
    object: masked(holder.object as KubeObject, undefined, 'after'),
  });
  return new ApplyError(outcomes.map(hide), failures.map(hide) as [ApplyFailure]);
}

function changeOf(live: KubeObject | undefined, merged: KubeObject | undefined): Change[] {
  const [old, next] = [live && masked(live, merged, 'before'), merged && masked(merged, live, 'after')];
  const [before = '', after = ''] = [old, next].map((object) => object && writeDocuments([object as Json]));
  if (before === after) return [];
  const object = (next ?? old)!;
  const fileName = fileNameOf(object);
  const action = old === undefined ? 'created' : next === undefined ? 'pruned' : 'configured';
  return [{ action, object, text: unifiedDiff(fileName, before, after), fileName, before, after }];
}

function fileNameOf({ apiVersion, kind, metadata: { namespace = '', name } }: KubeObject): string {
  const { group, version } = splitApiVersion(apiVersion);
  const parts = [...(group === '' ? [] : [group]), version, kind, namespace, name];
  return encodeURIComponent(parts.join('.').toWellFormed());
}
