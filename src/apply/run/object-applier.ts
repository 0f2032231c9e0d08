import type { Client } from '../../client/client.js';
import { MergeRulesSource } from '../../client/discovery/merge-rules-source.js';
import type { WriteOptions } from '../../client/options.js';
import { backoffMs, sleep } from '../../core/async/sleep.js';
import { isApiError } from '../../core/errors.js';
import { type Json, jsonEqual } from '../../core/json/data.js';
import { groupKindOf } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { asNew, asRecorded, hasLastApplied, withLastApplied, withoutNulls } from '../client-side/last-applied.js';
import { needsMark, oversizeOf } from '../client-side/oversize.js';
import { withOthersReplicas } from '../client-side/replicas.js';
import { clientSidePatch } from '../client-side/three-way-patch.js';
import { MAX_ATTEMPTS } from '../conflicts.js';
import { definedGroupKindOf, isDefinition } from '../crds.js';
import type { ApplyOptions } from '../options.js';
import type { Outcome } from '../outcome.js';
import { PART_OF } from '../prune/apply-set/apply-set.js';
import { recreate } from '../recreate.js';
import { addAnnotationKeeper, SERVER_SIDE_MANAGER } from '../server-side/migration.js';
import { applyServerSide, isOwnershipConflict } from '../server-side/server-side-apply.js';
import { isNamespace, type Item } from './items.js';
import { LiveObjects } from './live-objects.js';
import { predict } from './predict.js';
import type { RunContext } from './run.js';

export interface ApplierOptions extends ApplyOptions {
  /** Set for a diff, which leaves the last-applied annotation as it is. It is told of each object's two states. */
  diff?: { onCompared: (live: KubeObject | undefined, merged: KubeObject) => void } | undefined;
}

/** One object's apply. */
export interface Applied {
  item: Item;
  /** As the server held it just before, if it did. */
  before: KubeObject | undefined;
  outcome: Outcome;
}

/** The server takes up a changed definition a moment after storing it, and five seconds after with several replicas. */
const REDEFINITION_TAKES_MS = 10_000;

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
  /** The kinds whose definition this run has changed, with the time until which the server may judge by the old one. */
  readonly #redefined = new Map<string, number>();
  readonly #shutOut = new Set<Item>();
  /** The objects that were warned of for having no last-applied annotation, which a retry must not repeat. */
  readonly #unrecorded = new Set<Item>();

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

  /** Gives `undefined` if `mayWrite`, which is asked before each attempt, says no. */
  async apply(item: Item, mayWrite?: () => Promise<boolean>): Promise<Applied | undefined> {
    const states = await this.#applyUntilSettled(item, mayWrite);
    if (states === undefined) return undefined;
    const { live, object } = states;
    this.#options.diff?.onCompared(live, object);
    if (live === undefined) return { item, before: undefined, outcome: { action: 'created', object } };
    if (isDefinition(object) && !jsonEqual(live['spec'] as Json, object['spec'] as Json)) {
      const until = this.#write.dryRun === true ? Infinity : performance.now() + REDEFINITION_TAKES_MS;
      this.#redefined.set(definedGroupKindOf(object), until);
    }
    if (object.metadata.deletionTimestamp !== undefined) this.#run.warn(item, 'it is being deleted');
    this.#warnOfChangedSet(item, live, object);
    // With no patch computed, kubectl calls every object that exists configured.
    const isSame = this.#options.dryRun !== 'client' && (live === object || this.#haveSameContent(live, object));
    return { item, before: live, outcome: { action: isSame ? 'unchanged' : 'configured', object } };
  }

  /** Whether the user was not allowed to read or to create an object, so that this run cannot have made it. */
  wasShutOut(item: Item): boolean {
    return this.#shutOut.has(item);
  }

  async #applyUntilSettled(item: Item, mayWrite: (() => Promise<boolean>) | undefined): Promise<States | undefined> {
    const { target } = item;
    const isDryRun = this.#write.dryRun === true;
    if (isDryRun && item.kindIs === 'pending') return this.#predict(item);
    for (let round = 1, attempt = 1; ; round++) {
      const live = await this.#read(item);
      const isLast = attempt === MAX_ATTEMPTS;
      if ((await mayWrite?.()) === false) return undefined;
      const isRedefined = performance.now() < (this.#redefined.get(groupKindOf(target)) ?? 0);
      try {
        const object = await this.#send(item, live, isRedefined);
        // A dry run keeps the version that it was based on. Were that a later one, a diff would show others' changes.
        const isStale = this.#isDiff && live && object.metadata.resourceVersion !== live.metadata.resourceVersion;
        if (!isStale || isLast) return { live, object };
        attempt++;
      } catch (error) {
        if (this.#lacksOnlyItsNamespace(target, error))
          return this.#unchecked(item, 'its Namespace does not exist yet');
        if (isRedefined && isRefusedBySchema(error)) {
          if (isDryRun) return this.#predict(item);
        } else if (!isLast && metAnotherWriter(target, live, error)) attempt++;
        else {
          if (live === undefined && isApiError(error, 'Forbidden')) this.#shutOut.add(item);
          return { live, object: await this.#recreate(item, live, error) };
        }
      }
      await sleep(backoffMs(round, 50, 1000), this.#run.signal);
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

  async #send(item: Item, live: KubeObject | undefined, isRedefined: boolean): Promise<KubeObject> {
    const { signal } = this.#run;
    const kube = (): Client => this.#run.clientFor(item);
    const { target } = item;
    const { serverSide, forceConflicts, subresource, overwrite = true, dryRun } = this.#options;
    // Any laxer, the old definition would drop a new field, and the result would pass for the real one.
    const write = isRedefined ? ({ ...this.#write, fieldValidation: 'Strict' } as const) : this.#write;
    const onServer = { ...write, fieldManager: this.#options.fieldManager ?? SERVER_SIDE_MANAGER };
    if (serverSide === true) {
      const onHandOverRefused = ({ message }: Error): void =>
        this.#run.warn(item, `it is applied, but fields that only a client-side apply listed may remain: ${message}`);
      return applyServerSide(kube(), target, live, {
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
      if (oversize === 'shrinking' && !dryRun) await addAnnotationKeeper(kube(), live!, signal);
      // A dry run cannot take over the client-side fields, so only a client-side patch shows which of them will go.
      if (!this.#isDiff || !hasLastApplied(live)) {
        const applied = await applyServerSide(kube(), withoutNulls(target), live, { ...onServer, force: overwrite });
        if (!dryRun && needsMark(applied)) await addAnnotationKeeper(kube(), applied, signal);
        return applied;
      }
    }

    const sent = this.#isDiff ? asRecorded(target) : modified;
    if (live === undefined) return kube().create(asNew(sent), write);
    if (!this.#isDiff && !hasLastApplied(live) && !this.#unrecorded.has(item)) {
      this.#unrecorded.add(item);
      this.#run.warn(item, 'it has no record of an earlier apply, so this one removes nothing from it');
    }
    const patch = clientSidePatch(sent, live, { rules: await this.#rules.of(target), overwrite });
    return patch === undefined ? live : kube().patch(target, { ...write, ...patch });
  }

  async #recreate(item: Item, live: KubeObject | undefined, error: unknown): Promise<KubeObject> {
    const { target } = item;
    const { deletion = {} } = this.#options;
    // A conflict that another writer caused says only that the object is busy. One over a pinned version is final.
    const isPinned = Boolean(target.metadata.resourceVersion);
    const isRefused =
      isApiError(error, 'Invalid') || (isPinned && isApiError(error, 'Conflict') && !isOwnershipConflict(error));
    if (this.#options.recreate !== true || live === undefined || !isRefused) throw error;
    // An autoscaler's count outlives the object, and stays out of the annotation.
    const scaled = (object: KubeObjectInput): KubeObjectInput => asNew(withOthersReplicas(object, live, live).modified);
    const modified = withLastApplied(target);
    if (oversizeOf(modified, undefined, SERVER_SIDE_MANAGER) === undefined) {
      return recreate(this.#run, item, live, scaled(modified), { write: this.#write, deletion });
    }
    const fieldManager = this.#options.fieldManager ?? SERVER_SIDE_MANAGER;
    return recreate(this.#run, item, live, scaled(target), {
      write: { ...this.#write, fieldManager },
      deletion,
      serverSide: true,
    });
  }

  #warnOfChangedSet(item: Item, live: KubeObject, object: KubeObject): void {
    const [before, wanted, after] = [live, item.target, object].map(({ metadata }) => metadata.labels?.[PART_OF]);
    if (before === undefined || before === (wanted ?? after)) return;
    const problem =
      wanted === undefined
        ? 'it is applied without its ApplySet, so it leaves that set, which will not prune it'
        : 'it is taken from another ApplySet, and this one may prune it';
    this.#run.warn(item, problem);
  }

  /** What a dry run gives for an object that the server can judge only once its definition is applied. */
  async #predict(item: Item): Promise<States> {
    const object = this.#untried(item.target);
    const states = await predict(this.#run, object);
    if (states === undefined) return this.#unchecked(item, 'its definition is not in force yet');
    this.#run.warn(item, 'its definition would change, so the server has not checked it');
    return states;
  }

  #unchecked(item: Item, reason: string): States {
    if (this.#options.dryRun !== 'client') this.#run.warn(item, `${reason}, so the server has not checked it`);
    return { live: undefined, object: this.#untried(item.target) };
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

/** A server-side apply gets a 500 for a field that the schema does not declare. */
function isRefusedBySchema(error: unknown): boolean {
  if (!isApiError(error)) return false;
  return [400, 422].includes(error.code) || (error.code === 500 && error.message.includes('not declared in schema'));
}

/** Whether another writer came in between. A version that the file itself pins will not become current by waiting. */
function metAnotherWriter(target: KubeObjectInput, live: KubeObject | undefined, error: unknown): boolean {
  if (isApiError(error, live === undefined ? 'AlreadyExists' : 'NotFound')) return true;
  return isApiError(error, 'Conflict') && !isOwnershipConflict(error) && !target.metadata.resourceVersion;
}

/** Leaves out what a controller's write between our read and our patch would have changed. */
function contentOf({ status: _status, metadata, ...rest }: KubeObject): KubeObjectInput {
  const { resourceVersion: _version, managedFields: _managers, ...content } = metadata;
  return { ...rest, metadata: content };
}
