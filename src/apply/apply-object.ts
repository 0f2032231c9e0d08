import { MergeRulesSource } from '../client/merge-rules-source.js';
import type { WriteOptions } from '../client/options.js';
import { backoffMs, sleep } from '../core/sleep.js';
import { jsonEqual } from '../core/data.js';
import { isApiError } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { changesSet, groupKindOf } from './apply-set.js';
import { clientSidePatch } from './client-side.js';
import { MAX_ATTEMPTS } from './conflicts.js';
import { definedKindsOf, isDefinition } from './definitions.js';
import { addAnnotationKeeper, SERVER_SIDE_MANAGER } from './hand-over.js';
import { isNamespace, type Item } from './items.js';
import { asNew, asRecorded, hasLastApplied, withLastApplied, withoutNulls } from './last-applied.js';
import { LiveObjects } from './live-objects.js';
import type { ApplyOptions } from './options.js';
import type { Outcome } from './outcome.js';
import { needsMark, oversizeOf } from './oversize.js';
import { recreate } from './recreate.js';
import type { RunContext } from './run.js';
import { applyServerSide, isOwnershipConflict } from './server-side.js';
import { predict } from './predict.js';

export interface ApplierOptions extends ApplyOptions {
  /** Set for a diff, which leaves the last-applied annotation as it is. It is told of each object's two states. */
  diff?: { onCompared: (live: KubeObject | undefined, merged: KubeObject) => void } | undefined;
}

interface States {
  live: KubeObject | undefined;
  object: KubeObject;
}

/** Applies single objects, on the client's side or on the server's, as kubectl does. */
export class ObjectApplier {
  readonly #run: RunContext;
  readonly #options: ApplierOptions;
  readonly #write: WriteOptions;
  readonly #isDiff: boolean;
  readonly #live: LiveObjects;
  readonly #rules: MergeRulesSource;
  readonly #namespacesInInput: Set<string | undefined>;
  /** In a dry run, the kinds whose definition would change, while the server goes on judging by the old one. */
  readonly #redefined = new Set<string>();
  readonly #shutOut = new Set<Item>();

  constructor(run: RunContext, items: readonly Item[], options: ApplierOptions) {
    const { kube, signal } = run;
    const { fieldManager = 'kubectl-client-side-apply', fieldValidation, dryRun } = options;
    const targets = items.map(({ target }) => target);
    this.#run = run;
    this.#options = options;
    this.#write = { signal, fieldManager, fieldValidation, dryRun: Boolean(dryRun), statusWarning: false };
    this.#isDiff = options.diff !== undefined;
    this.#live = new LiveObjects(kube, targets, signal);
    this.#rules = new MergeRulesSource(kube, signal);
    this.#namespacesInInput = new Set(targets.filter(isNamespace).map(({ metadata }) => metadata.name));
  }

  async apply(item: Item): Promise<Outcome> {
    const { live, object } = await this.#applyUntilSettled(item);
    this.#options.diff?.onCompared(live, object);
    if (this.#write.dryRun === true && isDefinition(object) && live && !this.#haveSameContent(live, object)) {
      for (const kind of definedKindsOf(object)) this.#redefined.add(groupKindOf(kind));
    }
    if (live === undefined) return { action: 'created', object };
    if (object.metadata.deletionTimestamp !== undefined) this.#run.warn(item, 'it is being deleted');
    if (changesSet(live, item.target))
      this.#run.warn(item, 'it is taken from another ApplySet, and this one may prune it');
    // With no patch computed, kubectl calls every object that exists configured.
    const isSame = this.#options.dryRun !== 'client' && (live === object || this.#haveSameContent(live, object));
    return { action: isSame ? 'unchanged' : 'configured', object };
  }

  /** Whether the user was not allowed to read or to create an object, so that this run cannot have made it. */
  wasShutOut(item: Item): boolean {
    return this.#shutOut.has(item);
  }

  async #applyUntilSettled(item: Item): Promise<States> {
    const { target } = item;
    if (this.#write.dryRun === true && item.kindIs === 'pending') return this.#predict(item);
    for (let attempt = 1; ; attempt++) {
      const live = await this.#read(item);
      const isLast = attempt === MAX_ATTEMPTS;
      try {
        const object = await this.#send(item, live);
        // A dry run keeps the version that it was based on. Were that a later one, a diff would show others' changes.
        const isStale = this.#isDiff && live && object.metadata.resourceVersion !== live.metadata.resourceVersion;
        if (!isStale || isLast) return { live, object };
      } catch (error) {
        if (this.#lacksOnlyItsNamespace(target, error)) return { live, object: this.#untried(target) };
        if (this.#isRedefined(target) && isApiError(error) && [400, 422].includes(error.code))
          return this.#predict(item);
        if (live === undefined && isApiError(error, 'Forbidden')) this.#shutOut.add(item);
        if (isLast || !wasOvertaken(target, live, error)) {
          return { live, object: await this.#recreate(target, live, error) };
        }
      }
      await sleep(backoffMs(attempt, 50, 1000), this.#run.signal);
    }
  }

  async #read(item: Item): Promise<KubeObject | undefined> {
    try {
      return await this.#live.read(item.target);
    } catch (error) {
      if (!isApiError(error, 'Forbidden')) throw error;
      // kubectl's server-side apply reads nothing, so it is open to a user who may only patch.
      if (this.#options.serverSide === true && !this.#isDiff) return undefined;
      this.#shutOut.add(item);
      throw error;
    }
  }

  async #send(item: Item, live: KubeObject | undefined): Promise<KubeObject> {
    const { kube, signal } = this.#run;
    const { target } = item;
    const { serverSide, forceConflicts, subresource, overwrite = true, dryRun } = this.#options;
    // Any laxer, the old definition would drop a new field, and the result would pass for the real one.
    const write = this.#isRedefined(target) ? ({ ...this.#write, fieldValidation: 'Strict' } as const) : this.#write;
    const onServer = { ...write, fieldManager: this.#options.fieldManager ?? SERVER_SIDE_MANAGER };
    if (serverSide === true) {
      const onHandOverRefused = ({ message }: Error): void =>
        this.#run.warn(item, `it is applied, but fields that only a client-side apply listed may remain: ${message}`);
      return applyServerSide(kube, target, live, {
        ...onServer,
        force: forceConflicts,
        subresource,
        onHandOverRefused,
      });
    }
    if (dryRun === 'client') return live ?? this.#untried(target);

    const modified = withLastApplied(target);
    const oversize = oversizeOf(modified, live, onServer.fieldManager);
    if (oversize !== undefined) {
      const verb = oversize === 'too large' ? 'is' : 'has been';
      const { prune, applySet } = this.#options;
      const caveat = prune && applySet === undefined ? ', and only an ApplySet can prune it' : '';
      const problem = `it ${verb} too large for the last-applied annotation, so it is applied server-side${caveat}`;
      this.#run.warn(item, problem);
      if (oversize === 'shrinking' && !dryRun) await addAnnotationKeeper(kube, live!, signal);
      // A dry run cannot take over the client-side fields, so only a client-side patch shows which of them will go.
      if (!this.#isDiff || !hasLastApplied(live)) {
        const applied = await applyServerSide(kube, withoutNulls(target), live, { ...onServer, force: overwrite });
        if (!dryRun && needsMark(applied)) await addAnnotationKeeper(kube, applied, signal);
        return applied;
      }
    }

    const sent = this.#isDiff ? asRecorded(target) : modified;
    if (live === undefined) return kube.create(asNew(sent), write);
    if (!this.#isDiff && !hasLastApplied(live)) {
      this.#run.warn(item, 'it has no record of an earlier apply, so this one removes nothing from it');
    }
    const patch = clientSidePatch(sent, live, { rules: await this.#rules.of(target), overwrite });
    return patch === undefined ? live : kube.patch(target, { ...write, ...patch });
  }

  async #recreate(target: KubeObjectInput, live: KubeObject | undefined, error: unknown): Promise<KubeObject> {
    const { deletion = {} } = this.#options;
    const isRefused = isApiError(error, 'Invalid') || (isApiError(error, 'Conflict') && !isOwnershipConflict(error));
    if (this.#options.recreate !== true || live === undefined || !isRefused) throw error;
    const modified = withLastApplied(target);
    if (oversizeOf(modified, undefined, SERVER_SIDE_MANAGER) === undefined) {
      return recreate(this.#run, live, asNew(modified), { write: this.#write, deletion });
    }
    const fieldManager = this.#options.fieldManager ?? SERVER_SIDE_MANAGER;
    return recreate(this.#run, live, asNew(target), {
      write: { ...this.#write, fieldManager },
      deletion,
      serverSide: true,
    });
  }

  #isRedefined(target: KubeObjectInput): boolean {
    return this.#redefined.size > 0 && this.#redefined.has(groupKindOf(target));
  }

  /** What a dry run gives for an object that the server can judge only once its definition is applied. */
  async #predict(item: Item): Promise<States> {
    const object = this.#untried(item.target);
    const states = await predict(this.#run, object);
    if (states === undefined) return { live: undefined, object };
    this.#run.warn(item, 'its definition would change, so the server has not checked it');
    return states;
  }

  #lacksOnlyItsNamespace({ metadata }: KubeObjectInput, error: unknown): boolean {
    const isMissing = isApiError(error, 'NotFound') && error.status.details?.kind === 'namespaces';
    return isMissing && this.#write.dryRun === true && this.#namespacesInInput.has(metadata.namespace);
  }

  /** What a dry run gives for a new object that the server was not asked about, or could not judge yet. */
  #untried(target: KubeObjectInput): KubeObject {
    const isRecorded = !this.#isDiff && this.#options.serverSide !== true;
    return asNew(isRecorded ? withLastApplied(target) : target) as KubeObject;
  }

  /** The server fills in defaults and respells quantities, so a patch that is not empty may still change nothing. */
  #haveSameContent(live: KubeObject, object: KubeObject): boolean {
    return jsonEqual(contentOf(live), contentOf(object)) && this.#options.subresource === undefined;
  }
}

/** Whether another writer came in between. A version that the file itself pins will not become current by waiting. */
function wasOvertaken(target: KubeObjectInput, live: KubeObject | undefined, error: unknown): boolean {
  if (isApiError(error, live === undefined ? 'AlreadyExists' : 'NotFound')) return true;
  return isApiError(error, 'Conflict') && !isOwnershipConflict(error) && !target.metadata.resourceVersion;
}

/** Leaves out what a controller's write between our read and our patch would have changed. */
function contentOf({ status: _status, metadata, ...rest }: KubeObject): KubeObjectInput {
  const { resourceVersion: _version, managedFields: _managers, ...content } = metadata;
  return { ...rest, metadata: content };
}
