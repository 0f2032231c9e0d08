import { isApiError } from '../../core/errors.js';
import type { OpenApiDocument } from '../../schema/open-api.js';
import type { CallOptions } from '../options.js';
import { groupVersionPath } from '../requests/paths.js';
import type { Requester } from '../requests/requester.js';
import { type Caller, SharedCache } from './shared-cache.js';

/** The server's OpenAPI v3 documents, one for each group version. */
export class OpenApiDocuments {
  readonly #requester: Requester;
  readonly #documents: SharedCache<OpenApiDocument | undefined>;

  constructor(requester: Requester) {
    this.#requester = requester;
    this.#documents = new SharedCache((key, options) => this.#fetch(key.split('?')[0]!, options));
  }

  /** A definition is served a moment before it is described, so a missing document is asked for again next time. */
  get(apiVersion: string, hash: string | undefined, caller: Caller): Promise<OpenApiDocument | undefined> {
    const key = groupVersionPath(apiVersion) + (hash === undefined ? '' : `?hash=${hash}`);
    return this.#documents.get(key, caller, (document) => document !== undefined);
  }

  async #fetch(path: string, options: CallOptions): Promise<OpenApiDocument | undefined> {
    try {
      // With no hash in the query the server gives the current document, and the index need not be read.
      return await this.#requester.requestObject({ ...options, path: `/openapi/v3${path}` });
    } catch (error) {
      if (!isApiError(error, 'NotFound')) throw error;
      // This fails if the server describes nothing at all, which must not pass for "this kind has no merge rules".
      await this.#requester.request({ ...options, path: '/openapi/v3' });
      return undefined;
    }
  }
}
