// kubectl's client-side apply: a three-way merge of the manifest, the last-applied annotation and the live object.
import { MergeRulesSource } from '../../client/discovery/merge-rules-source.js';
import type { WriteOptions } from '../../client/options.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { recreate } from '../recreate.js';
import type { ApplierOptions } from '../run/applied.js';
import type { Item } from '../run/items.js';
import type { RunContext } from '../run/run.js';
import { SERVER_SIDE_MANAGER } from '../server-side/migration.js';
import { asNew, asRecorded, hasLastApplied, withLastApplied } from './last-applied.js';
import { applyOversize, type Oversize, oversizeOf } from './oversize.js';
import { withOthersReplicas } from './replicas.js';
import { clientSidePatch } from './three-way-patch.js';

/** Sends the writes of one run's client-side applies. */
export class ClientSideApplier {
  readonly #run: RunContext;
  readonly #options: ApplierOptions;
  readonly #rules: MergeRulesSource;
  /** The field manager for an object that is too large for the last-applied annotation. */
  readonly #oversizeManager: string;
  /** The objects that were warned of for lacking that annotation, so that a retry does not warn again. */
  readonly #unrecorded = new Set<Item>();

  constructor(run: RunContext, options: ApplierOptions) {
    this.#run = run;
    this.#options = options;
    this.#rules = new MergeRulesSource(run.kube, run.signal);
    this.#oversizeManager = options.fieldManager ?? SERVER_SIDE_MANAGER;
  }

  /** Creates or patches an object, and gives the server's reply. It gives `live` itself if there is nothing to send. */
  async send(
    item: Item,
    live: KubeObject | undefined,
    write: WriteOptions,
    ifVersion: string | undefined,
  ): Promise<KubeObject> {
    const { target } = item;
    const { overwrite = true } = this.#options;
    const isDiff = this.#options.diff !== undefined;
    const modified = withLastApplied(target);
    const oversize = oversizeOf(modified, live, this.#oversizeManager);
    if (oversize !== undefined) {
      this.#warnOfOversize(item, oversize);
      // An oversize object is applied server-side. If it was applied client-side before, the real apply also migrates
      // its field managers, which removes the fields that have left the manifest. A dry run cannot migrate them, so in
      // that case a diff goes on to the client-side patch below, which shows those removals.
      if (!isDiff || !hasLastApplied(live)) {
        const options = { ...write, fieldManager: this.#oversizeManager, force: overwrite, ifVersion };
        return applyOversize(this.#run.clientFor(item), target, { live, oversize }, options);
      }
    }

    const sent = isDiff ? asRecorded(target) : modified;
    if (live === undefined) return this.#run.clientFor(item).create(asNew(sent), write);
    if (!isDiff && !hasLastApplied(live) && !this.#unrecorded.has(item)) {
      this.#unrecorded.add(item);
      this.#run.warn(item, 'it has no record of an earlier apply, so this one removes nothing from it');
    }
    const patch = clientSidePatch(sent, live, { rules: await this.#rules.of(target), overwrite, ifVersion });
    return patch === undefined ? live : this.#run.clientFor(item).patch(target, { ...write, ...patch });
  }

  /** Deletes an object whose patch the server has refused, and creates it anew, as `kubectl apply --force` does. */
  recreate(item: Item, live: KubeObject, write: WriteOptions): Promise<KubeObject> {
    const { deletion = {} } = this.#options;
    // An autoscaler's replica count is carried over to the new object, but stays out of the annotation.
    const scaled = (object: KubeObjectInput): KubeObjectInput => asNew(withOthersReplicas(object, live, live).modified);
    const modified = withLastApplied(item.target);
    if (oversizeOf(modified, undefined, SERVER_SIDE_MANAGER) === undefined) {
      return recreate(this.#run, item, live, scaled(modified), { write, deletion });
    }
    const options = { write: { ...write, fieldManager: this.#oversizeManager }, deletion, serverSide: true };
    return recreate(this.#run, item, live, scaled(item.target), options);
  }

  #warnOfOversize(item: Item, oversize: Oversize): void {
    const { prune, applySet } = this.#options;
    const verb = oversize === 'too large' ? 'is' : 'has been';
    const caveat = prune && applySet === undefined ? ', and only an ApplySet can prune it' : '';
    this.#run.warn(item, `it ${verb} too large for the last-applied annotation, so it is applied server-side${caveat}`);
  }
}
