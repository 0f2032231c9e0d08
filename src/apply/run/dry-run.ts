// A dry run stores nothing, so the server cannot judge an object whose Namespace or CRD the same run would have
// created or changed. This file predicts those results on the client, and `check/unjudged.ts` checks them.
import { isApiError } from '../../core/errors.js';
import { groupKindOf } from '../../core/kind.js';
import type { KubeObject, KubeObjectInput } from '../../core/object.js';
import { applyMergePatch } from '../../patch/merge-patch.js';
import { asNew, withLastApplied } from '../client-side/last-applied.js';
import { clientSidePatch } from '../client-side/three-way-patch.js';
import type { ApplierOptions, BeforeAndAfter } from './applied.js';
import { isNamespace, type Item } from './items.js';
import type { RunContext } from './run.js';
import { servedKindOf } from './served-kind.js';

/** Why the server could not judge an object. */
export type Pending = 'new Namespace' | 'new CRD' | 'changed CRD';

export interface Prediction extends BeforeAndAfter {
  pending: Pending;
}

/** Gives the results of a dry run that the server is not asked for, or cannot give. */
export class DryRunPredictor {
  /** The objects that the server could not judge. */
  readonly predictions = new Map<Item, Prediction>();
  readonly #run: RunContext;
  readonly #options: ApplierOptions;
  readonly #namespacesInInput: Set<string | undefined>;

  constructor(run: RunContext, targets: readonly KubeObjectInput[], options: ApplierOptions) {
    this.#run = run;
    this.#options = options;
    this.#namespacesInInput = new Set(targets.filter(isNamespace).map(({ metadata }) => metadata.name));
  }

  /** The object as it would be sent if it were new. */
  asCreated(target: KubeObjectInput): KubeObject {
    const isRecorded = this.#options.diff === undefined && this.#options.serverSide !== true;
    return asNew(isRecorded ? withLastApplied(target) : target) as KubeObject;
  }

  /** Predicts the apply of a custom object whose CRD is new or changed, from its live copy in any served version. */
  async withPendingCrd(item: Item): Promise<BeforeAndAfter> {
    const { kube, signal } = this.#run;
    const modified = this.asCreated(item.target);
    const served = await servedKindOf(kube, groupKindOf(modified), signal);
    const { name, namespace } = modified.metadata;
    const live = served && (await kube.find(served, { name, namespace, signal }));
    if (live === undefined) return this.#predict(item, 'new CRD', undefined, modified);
    const patch = clientSidePatch(modified, live, { rules: undefined, overwrite: true });
    return this.#predict(item, 'changed CRD', live, applyMergePatch(live, patch?.merge ?? {}) as KubeObject);
  }

  /** Predicts a creation, if `error` says only that a Namespace which the input holds does not exist yet. */
  withPendingNamespace(item: Item, error: unknown): BeforeAndAfter | undefined {
    const isMissing = isApiError(error, 'NotFound') && error.status.details?.kind === 'namespaces';
    if (!isMissing || !this.#namespacesInInput.has(item.target.metadata.namespace)) return undefined;
    return this.#predict(item, 'new Namespace', undefined, this.asCreated(item.target));
  }

  #predict(item: Item, pending: Pending, live: KubeObject | undefined, object: KubeObject): BeforeAndAfter {
    this.predictions.set(item, { pending, live, object });
    return { live, object };
  }
}
