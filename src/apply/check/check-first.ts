// `apply --check`: judges the whole input before anything is written. An error must not block an apply that would work,
// so each is tested against the live object, and against a dry run where the server can judge.
import { type Finding, problemOf } from '../../check/finding.js';
import { isApiError, isKeelsonError, isUnknownKindError, KeelsonError } from '../../core/errors.js';
import { groupKindOf, qualifiedName } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { listSome } from '../../core/suggest.js';
import { applyStrategicPatch } from '../../patch/apply-strategic-patch.js';
import { applyMergePatch } from '../../patch/merge-patch.js';
import { builtInMergeRulesOf } from '../../schema/built-in.js';
import { definedGroupKindOf, isCrd } from '../../schema/crd.js';
import { clientSidePatch } from '../client-side/three-way-patch.js';
import type { ApplierOptions } from '../run/applied.js';
import { isRefusedBySchema } from '../run/changed-crds.js';
import type { Item } from '../run/items.js';
import { LiveObjects } from '../run/live-objects.js';
import { ObjectApplier } from '../run/object-applier.js';
import { Run, type RunContext } from '../run/run.js';
import { type Candidate, isError, OfflineCheck, warningOf } from './offline-check.js';

/** Fails each object that has an error, and warns of the other findings. It stores nothing. */
export async function checkFirst(run: RunContext, items: readonly Item[], options: ApplierOptions): Promise<void> {
  const live = new LiveObjects(
    run.kube,
    items.map(({ target }) => target),
    run.signal,
  );
  const [offline, candidates] = await Promise.all([
    OfflineCheck.open(run, { items, judged: items }, options),
    run.limit.map(items, async (item): Promise<Candidate> => ({ item, live: await readLive(item, live) })),
  ]);
  const findings = await offline.findingsOf(candidates);
  const errorsOf = (item: Item): Finding[] => findings.get(item)?.filter(isError) ?? [];

  const suspects = candidates.filter(({ item }) => errorsOf(item).length > 0);
  const replies = await askServer(run, suspects, options);
  // The server judges a custom object by the CRD that it has, and not by one that this apply brings.
  const redefined = new Set(items.flatMap(({ target }) => (isCrd(target) ? definedGroupKindOf(target) : [])));
  const isDecisive = (item: Item): boolean => !redefined.has(groupKindOf(item.target));
  for (const suspect of suspects) {
    const { accepted } = replies.get(suspect.item) ?? {};
    suspect.merged = accepted ?? (suspect.live && mergedOffline(suspect.item.target, suspect.live, options));
  }
  await offline.dropErrorsAbsentAfterMerge(findings, suspects);
  await offline.judgeRecreations(findings, suspects);

  // An APIService of the input may come to serve a kind that is unknown now.
  const mayAddKinds = items.some(({ target }) => target.kind === 'APIService');
  for (const item of items) {
    const { accepted, refusal } = (isDecisive(item) ? replies.get(item) : undefined) ?? {};
    const errors = accepted === undefined ? errorsOf(item) : [];
    const unserved = isUnknownKindError(item.kindError) && !mayAddKinds ? item.kindError : undefined;
    const other = item.refusal ?? refusal ?? unserved;
    if (errors.length > 0) {
      const fields = errors.map(({ path, source }) => ({ path, source }));
      const error = new KeelsonError(errors.map(problemOf).join('; '));
      run.fail({ ...item, source: errors[0]!.source }, item.stage, error, { fields });
    } else if (other !== undefined) {
      run.fail(item, item.stage, other);
    }
  }
  warnOfTheRest(findings, options);
}

/** An object that may not be read counts as new. Its dry run still tells a partial update from an incomplete create. */
async function readLive(item: Item, live: LiveObjects): Promise<KubeObject | undefined> {
  if (item.kindIs !== 'served') return undefined;
  return live.read(item.target).catch((error: unknown) => {
    if (isKeelsonError(error) && (isApiError(error) || error.name === 'KeelsonError')) return undefined;
    throw error;
  });
}

/** The reply to a dry run. It has neither field if the server could not judge the object's content. */
interface Reply {
  accepted?: KubeObject;
  refusal?: KeelsonError;
}

/** A mutating webhook, a feature gate or a newer server may accept what a default server refuses. */
async function askServer(
  { kube, signal }: RunContext,
  suspects: readonly Candidate[],
  options: ApplierOptions,
): Promise<Map<Item, Reply>> {
  const replies = new Map<Item, Reply>();
  const items = suspects.map(({ item }) => item).filter(({ kindIs, refusal }) => kindIs === 'served' && !refusal);
  if (options.dryRun === 'client' || items.length === 0) return replies;
  await Run.perform(kube, { signal, concurrency: options.concurrency }, async (quiet) => {
    const applier = new ObjectApplier(quiet, items, { ...options, dryRun: 'server', recreate: false, diff: undefined });
    await quiet.limit.map(items, async (item) => {
      try {
        const { outcome } = (await applier.apply(item))!;
        if (!applier.predictions.has(item)) replies.set(item, { accepted: outcome.object });
      } catch (error) {
        signal.throwIfAborted();
        if (!isKeelsonError(error)) throw error;
        // With `recreate`, an update that is refused is no failure.
        if (isRefusedBySchema(error) && options.recreate !== true) replies.set(item, { refusal: error });
      }
    });
  });
  return replies;
}

/** What the apply would make of the live object, or `undefined` if the manifest is too malformed to merge. */
function mergedOffline(
  target: KubeObjectInput,
  live: KubeObject,
  { serverSide }: ApplierOptions,
): KubeObjectInput | undefined {
  const rules = builtInMergeRulesOf(target);
  try {
    const patch = serverSide === true ? { merge: target } : clientSidePatch(target, live, { rules, overwrite: true });
    const changes = patch?.strategic ?? patch?.merge ?? {};
    return (rules ? applyStrategicPatch(live, changes, rules) : applyMergePatch(live, changes)) as KubeObjectInput;
  } catch (error) {
    if (isKeelsonError(error)) return undefined;
    throw error;
  }
}

function warnOfTheRest(findings: ReadonlyMap<Item | undefined, Finding[]>, { onWarning }: ApplierOptions): void {
  const unchecked = [];
  for (const [item, ofItem] of findings) {
    for (const finding of ofItem) if (finding.severity === 'warning') onWarning?.(warningOf(finding, item));
    if (item !== undefined && ofItem.some(({ severity }) => severity === 'unchecked'))
      unchecked.push(qualifiedName(item.target));
  }
  if (unchecked.length > 0) onWarning?.(`keelson could not fully check ${listSome(unchecked)}`);
}
