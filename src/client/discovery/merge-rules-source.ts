// Where a client-side apply or an edit gets its patch metadata. As with kubectl, that is the server's OpenAPI v3, and
// failing that, the built-in kinds that the client knows.
import { readCached, writeCached } from '../../config/cache-file.js';
import { type ApiError, isApiError, isNetworkError, KeelsonError, type NetworkError } from '../../core/errors.js';
import { type Kind, splitApiVersion } from '../../core/kind.js';
import { VERSION } from '../../core/version.js';
import { type MergeRules, mergeRulesOf, onlyMergeRules } from '../../schema/merge-rules.js';
import type { OpenApiDocument } from '../../schema/open-api.js';
import type { Client } from '../client.js';
import { groupVersionPath } from '../requests/paths.js';

/** What came of asking for a group version's document. If the server simply has none, neither field is set. */
interface Fetched {
  document?: OpenApiDocument;
  failure?: ApiError | NetworkError;
}

/**
 * Gives the merge rules of kinds, and remembers them for one apply or edit. A group version's OpenAPI document can run
 * to megabytes, so its merge rules are cached on disk, under the hash that the server's `/openapi/v3` index gives for it.
 */
export class MergeRulesSource {
  readonly #kube: Client;
  readonly #signal: AbortSignal | undefined;
  #index: Promise<string> | undefined;
  readonly #documents = new Map<string, Promise<Fetched>>();
  readonly #rules = new Map<string, MergeRules | undefined>();

  constructor(kube: Client, signal: AbortSignal | undefined) {
    this.#kube = kube;
    this.#signal = signal;
  }

  /** A kind's merge rules, or `undefined` if it takes a JSON merge patch, as every custom kind does. */
  async of(named: Kind<unknown, unknown>): Promise<MergeRules | undefined> {
    const { apiVersion, kind } = named;
    const key = `${apiVersion} ${kind}`;
    if (!this.#rules.has(key)) {
      if (!this.#documents.has(apiVersion)) this.#documents.set(apiVersion, this.#load(apiVersion).catch(asFailure));
      const { document, failure } = await this.#documents.get(apiVersion)!;
      this.#rules.set(
        key,
        document === undefined ? await this.#withoutDocument(named, failure) : mergeRulesOf(document, named),
      );
    }
    return this.#rules.get(key);
  }

  async #load(apiVersion: string): Promise<Fetched> {
    const signal = this.#signal;
    const path = groupVersionPath(apiVersion).slice(1);
    const index = await (this.#index ??= this.#readIndex());
    const hash = index.split(`"/openapi/v3/${path}?hash=`)[1]?.split('"')[0];
    // The port is left out of the file's name, or each throwaway server on loopback would leave files of its own.
    const name = `merge-rules/${`${new URL(this.#kube.server).hostname}/${path}`.replace(/[^\w.-]/g, '_')}`;
    const version = `${VERSION} ${this.#kube.server} ${hash}`;
    const cached = hash === undefined ? undefined : readCached(name, version);
    if (cached !== undefined) return { document: JSON.parse(cached.toString()) as OpenApiDocument };

    const whole = await this.#kube.openApi(apiVersion, { signal, hash });
    // JSON with no schemas, such as a gateway's `{}`, must not pass for a document in which no list is merged.
    if (whole?.components?.schemas === undefined) return {};
    const document = onlyMergeRules(whole);
    if (hash !== undefined) writeCached(name, version, Buffer.from(JSON.stringify(document)));
    return { document };
  }

  /** The index as text, since the server labels its JSON as plain text. If it is refused, documents go uncached. */
  async #readIndex(): Promise<string> {
    try {
      const reply = await this.#kube.request({ path: '/openapi/v3', signal: this.#signal });
      return typeof reply === 'string' ? reply : JSON.stringify(reply);
    } catch (error) {
      if (isApiError(error)) return '';
      throw error;
    }
  }

  /**
   * The merge rules of a kind whose document could not be read. A JSON merge patch replaces lists, and so drops the
   * items that other writers have added. It is therefore chosen only for a kind that appears to be custom.
   */
  async #withoutDocument(named: Kind<unknown, unknown>, failure: Fetched['failure']): Promise<MergeRules | undefined> {
    const { builtInMergeRulesOf, isBuiltInGroup } = await import('../../schema/built-in.js');
    const rules = builtInMergeRulesOf(named);
    if (rules !== undefined) return rules;
    // After a fault that may pass, such as a 503, the kind could as well be an aggregated API's, which merges lists.
    if (failure !== undefined && !(isApiError(failure) && [403, 404].includes(failure.code))) throw failure;
    if (!isBuiltInGroup(splitApiVersion(named.apiVersion).group)) return undefined;
    const problem = `${this.#kube.server} publishes no OpenAPI document for ${named.apiVersion}, to merge lists by`;
    throw new KeelsonError(problem, { cause: failure });
  }
}

/** Keeps a refusal or a bad reply for `#withoutDocument` to judge. An abort or a timeout still ends the call. */
function asFailure(error: unknown): Fetched {
  if (isApiError(error) || isNetworkError(error)) return { failure: error };
  throw error;
}
