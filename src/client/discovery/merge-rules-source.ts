import { readCached, writeCached } from '../../config/cache-file.js';
import { KeelsonError } from '../../core/errors.js';
import type { Kind } from '../../core/kind.js';
import { VERSION } from '../../core/version.js';
import { type MergeRules, mergeRulesOf, onlyMergeRules } from '../../schema/merge-rules.js';
import type { OpenApiDocument } from '../../schema/open-api.js';
import type { Client } from '../client.js';
import { groupVersionPath } from '../requests/paths.js';

/**
 * The merge rules of kinds, as they are during one piece of work. A group version's document can run to megabytes, so
 * the little that is needed of it is kept on disk, under the hash that the server's index gives for it.
 */
export class MergeRulesSource {
  readonly #kube: Client;
  readonly #signal: AbortSignal | undefined;
  #index: Promise<string> | undefined;
  readonly #documents = new Map<string, Promise<OpenApiDocument>>();
  readonly #rules = new Map<string, MergeRules | undefined>();

  constructor(kube: Client, signal: AbortSignal | undefined) {
    this.#kube = kube;
    this.#signal = signal;
  }

  /** `undefined` marks a kind that takes a JSON merge patch, as every custom kind does. */
  async of(named: Kind<unknown, unknown>): Promise<MergeRules | undefined> {
    const { apiVersion, kind } = named;
    const key = `${apiVersion} ${kind}`;
    if (!this.#rules.has(key)) {
      if (!this.#documents.has(apiVersion)) this.#documents.set(apiVersion, this.#load(apiVersion));
      this.#rules.set(key, mergeRulesOf(await this.#documents.get(apiVersion)!, named));
    }
    return this.#rules.get(key);
  }

  async #load(apiVersion: string): Promise<OpenApiDocument> {
    const signal = this.#signal;
    const path = groupVersionPath(apiVersion).slice(1);
    const index = await (this.#index ??= this.#kube.request({ path: '/openapi/v3', signal }).then(asText));
    const hash = index.split(`"/openapi/v3/${path}?hash=`)[1]?.split('"')[0];
    // The port is left out of the name, or each throwaway server on loopback would leave files of its own.
    const name = `merge-rules/${`${new URL(this.#kube.server).hostname}/${path}`.replace(/[^\w.-]/g, '_')}`;
    const version = `${VERSION} ${this.#kube.server} ${hash}`;
    const cached = hash === undefined ? undefined : readCached(name, version);
    if (cached !== undefined) return JSON.parse(cached.toString()) as OpenApiDocument;

    const whole = await this.#kube.openApi(apiVersion, { signal, hash });
    // Only a built-in group has no dot. A plain merge patch would replace its lists, and others' entries with them.
    if (whole === undefined && !apiVersion.includes('.')) {
      throw new KeelsonError(`${this.#kube.server} publishes no OpenAPI document for ${apiVersion}, to merge lists by`);
    }
    const document = onlyMergeRules(whole ?? {});
    if (hash !== undefined && whole !== undefined) writeCached(name, version, Buffer.from(JSON.stringify(document)));
    return document;
  }
}

/** The server labels its index, which is JSON, as plain text. */
function asText(reply: unknown): string {
  return typeof reply === 'string' ? reply : JSON.stringify(reply);
}
