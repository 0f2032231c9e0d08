import type { Client } from '../client/client.js';
import type { WriteOptions } from '../client/options.js';
import { backoffMs, sleep } from '../core/abort.js';
import { isJsonObject, type Json, jsonEqual } from '../core/data.js';
import { isApiError } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { toJson } from '../core/to-json.js';
import { threeWayMergePatch } from '../patch/merge-patch.js';
import { type MergeRules, mergeRulesOf } from '../patch/merge-rules.js';
import { threeWayStrategicPatch } from '../patch/strategic-patch.js';
import { lastAppliedTo, withLastApplied } from './last-applied.js';
import type { Outcome } from './outcome.js';

const MAX_ATTEMPTS = 6;

/** Applies single objects client-side, as kubectl does. */
export class ObjectApplier {
  readonly #kube: Client;
  readonly #options: WriteOptions;
  /** By apiVersion and kind. `undefined` marks a kind that takes a JSON merge patch. */
  readonly #rules = new Map<string, MergeRules | undefined>();

  constructor(kube: Client, options: WriteOptions) {
    this.#kube = kube;
    this.#options = options;
  }

  /** `object` must be plain data. */
  async apply(object: KubeObjectInput): Promise<Outcome> {
    const { namespaced } = await this.#kube.resolve(object, this.#options);
    const modified = withLastApplied(
      object,
      namespaced ? object.metadata.namespace || this.#kube.namespace : undefined,
    );
    for (let attempt = 1; ; attempt++) {
      const live = await this.#kube.find(modified, { signal: this.#options.signal });
      try {
        return await (live === undefined ? this.#create(modified) : this.#patch(modified, live));
      } catch (error) {
        // A version that the file itself pins will not become current by waiting.
        const wasOvertaken =
          isApiError(error, live === undefined ? 'AlreadyExists' : 'NotFound') ||
          (isApiError(error, 'Conflict') && !modified.metadata.resourceVersion);
        if (!wasOvertaken || attempt === MAX_ATTEMPTS) throw error;
        await sleep(backoffMs(attempt, 50, 1000), this.#options.signal);
      }
    }
  }

  /** To an apply a null means "not set", so kubectl leaves such keys out of a new object too. */
  async #create(modified: KubeObjectInput): Promise<Outcome> {
    const object = await this.#kube.create(withoutNulls(modified as Json) as KubeObjectInput, this.#options);
    return { action: 'created', object };
  }

  async #patch(modified: KubeObjectInput, live: KubeObject): Promise<Outcome> {
    const versions = { original: lastAppliedTo(live), modified, live };
    const rules = await this.#rulesFor(modified);
    const patch = rules === undefined ? threeWayMergePatch(versions) : threeWayStrategicPatch(versions, rules);
    if (Object.keys(patch).length === 0) return { action: 'unchanged', object: live };

    const format = rules === undefined ? { merge: patch } : { strategic: patch };
    const object = await this.#kube.patch(modified, { ...this.#options, ...format });
    // The server fills in defaults and respells quantities, so a patch that is not empty may still change nothing.
    return { action: jsonEqual(contentOf(live), contentOf(object)) ? 'unchanged' : 'configured', object };
  }

  async #rulesFor(object: KubeObjectInput): Promise<MergeRules | undefined> {
    const key = `${object.apiVersion} ${object.kind}`;
    if (!this.#rules.has(key)) {
      const document = await this.#kube.openApi(object.apiVersion, this.#options);
      this.#rules.set(key, document === undefined ? undefined : mergeRulesOf(document, object));
    }
    return this.#rules.get(key);
  }
}

/** Leaves out what a controller's write between our read and our patch would have changed. */
function contentOf({ status: _status, metadata, ...rest }: KubeObject): Json {
  const { resourceVersion: _version, managedFields: _managers, ...content } = metadata;
  return toJson({ ...rest, metadata: content });
}

function withoutNulls(data: Json): Json {
  if (Array.isArray(data)) return data.map(withoutNulls);
  if (!isJsonObject(data)) return data;
  const kept = Object.entries(data).filter(([, value]) => value !== null);
  return Object.fromEntries(kept.map(([key, value]) => [key, withoutNulls(value)]));
}
