import type { Client } from '../client/client.js';
import type { WriteOptions } from '../client/options.js';
import { retryOnConflict } from '../core/async/retry-on-conflict.js';
import { type ApplyInput, checkInput, type Given } from '../core/manifest-input.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { definedKindsOf, isCrd } from '../schema/crd.js';
import { checkRunOptions } from './check-options.js';
import { LAST_APPLIED, withLastApplied } from './client-side/last-applied.js';
import { waitUntilServed } from './crds.js';
import type { CreateOptions, ReplaceOptions, WriteManyOptions } from './options.js';
import type { Outcome, ReplaceAction } from './outcome.js';
import { recreate } from './recreate.js';
import { type Item, kindKey, placeItems } from './run/items.js';
import { Run } from './run/run.js';

/**
 * Creates objects one after another, in their order. One that exists is a failure, and one may have a `generateName`.
 * A failure does not stop the others; the call then rejects with an `ApplyError`.
 *
 * @example
 * const [{ object: job }] = await createManifests(kube, await readManifests('migrate.yaml'));
 */
export async function createManifests(
  kube: Client,
  input: ApplyInput,
  options: CreateOptions = {},
): Promise<Outcome<'created'>[]> {
  checkRunOptions('createManifests', options);
  const given = checkInput(input, options.labelSelector, { takesGenerateName: true });
  return writeEach(
    kube,
    given,
    { ...options, fieldManager: options.fieldManager ?? 'kubectl-create' },
    'created',
    async (run, item, object, write) => ({
      action: 'created',
      object: await run.clientFor(item).create(withVersion(object, undefined), write),
    }),
  );
}

/**
 * Replaces objects one after another, in their order. One with a `resourceVersion` must still be at it. A failure does
 * not stop the others; the call then rejects with an `ApplyError`.
 *
 * @example
 * await replaceManifests(kube, await readManifests('job.yaml'), { recreate: true });
 */
export async function replaceManifests(
  kube: Client,
  input: ApplyInput,
  options: ReplaceOptions = {},
): Promise<Outcome<ReplaceAction>[]> {
  checkRunOptions('replaceManifests', options);
  const { subresource, deletion = {}, fieldManager = 'kubectl-replace' } = options;
  const given = checkInput(input, options.labelSelector);
  return writeEach<ReplaceAction>(
    kube,
    given,
    { ...options, fieldManager },
    'replaced',
    async (run, item, object, write) => {
      const { signal } = run;
      const writer = run.clientFor(item);
      if (options.recreate === true) {
        const [live, fresh] = [await run.kube.find<KubeObject>(object, { signal }), withVersion(object, undefined)];
        if (live === undefined) return { action: 'created', object: await writer.create(fresh, write) };
        return { action: 'recreated', object: await recreate(run, item, live, fresh, { write, deletion }) };
      }
      const put = (body: KubeObjectInput): Promise<KubeObject> => writer.replace(body, { ...write, subresource });
      const putOverLatest = async (): Promise<() => Promise<KubeObject>> => {
        const { metadata } = await run.kube.get<KubeObject>(object, { subresource, signal });
        return () => put(withVersion(object, metadata.resourceVersion));
      };
      return {
        action: 'replaced',
        object: await (object.metadata.resourceVersion ? put(object) : retryOnConflict(signal, putOverLatest)),
      };
    },
  );
}

function writeEach<Done extends ReplaceAction>(
  kube: Client,
  given: Given[],
  options: WriteManyOptions<Done>,
  action: Done,
  writeOne: (run: Run<Done>, item: Item, object: KubeObjectInput, write: WriteOptions) => Promise<Outcome<Done>>,
): Promise<Outcome<Done>[]> {
  const { dryRun, fieldManager, fieldValidation, saveConfig } = options;
  return Run.perform(kube, { ...options, order: 'file' }, async (run) => {
    const { signal } = run;
    const items = await placeItems(run.kube, given, { isConfined: options.namespace !== undefined, signal });
    const pending = new Set(items.filter(({ kindIs }) => kindIs === 'pending').map(({ object }) => kindKey(object)));
    await run.each([items], async (item) => {
      const { target, kindError } = item;
      if (kindError !== undefined) throw kindError;
      // As in kubectl, a last-applied annotation that the input holds is brought up to date.
      const object =
        saveConfig === true || target.metadata.annotations?.[LAST_APPLIED] ? withLastApplied(target) : target;
      if (dryRun === 'client') return { action, object: object as KubeObject };
      const outcome = await writeOne(run, item, object, {
        dryRun: Boolean(dryRun),
        fieldManager,
        fieldValidation,
        signal,
      });
      if (!dryRun && isCrd(object) && definedKindsOf(object).some((kind) => pending.has(kindKey(kind))))
        await waitUntilServed(run.kube, outcome.object, signal);
      return outcome;
    });
  });
}

function withVersion(object: KubeObjectInput, resourceVersion: string | undefined): KubeObjectInput {
  return { ...object, metadata: { ...object.metadata, resourceVersion } };
}
