import { isApiError } from '../../core/errors.js';
import { isJsonObject } from '../../core/json/data.js';
import { parseServerJson } from '../../core/json/parse-json.js';
import type { OpenApiDocument } from '../../schema/open-api.js';
import { groupVersionPath } from '../requests/paths.js';
import { misshapenReply } from '../requests/reply-shape.js';
import { type Caller, type Sender, SharedCache } from './shared-cache.js';

/** The server's OpenAPI v3 documents, one for each group version. */
export class OpenApiDocuments {
  readonly #documents = new SharedCache((key, sender) => this.#fetch(`/openapi/v3${key.split('?')[0]}`, sender));

  /** A missing document is not remembered, since the server serves a new CRD a moment before it publishes its schema. */
  get(apiVersion: string, hash: string | undefined, caller: Caller): Promise<OpenApiDocument | undefined> {
    const key = groupVersionPath(apiVersion) + (hash === undefined ? '' : `?hash=${hash}`);
    return this.#documents.get(key, caller, (document) => document !== undefined);
  }

  async #fetch(path: string, { requester, options }: Sender): Promise<OpenApiDocument | undefined> {
    try {
      // With no hash in the query the server gives the current document, and the index need not be read.
      const reply = await requester.request({ ...options, path });
      const document = typeof reply === 'string' ? parsedOrAsIs(reply) : reply;
      if (!isJsonObject(document)) throw misshapenReply(requester.server, path, reply);
      return document;
    } catch (error) {
      if (!isApiError(error, 'NotFound')) throw error;
      // Reading the index throws if the server has no OpenAPI v3 at all. `undefined` means only that this document is missing.
      await requester.request({ ...options, path: '/openapi/v3' });
      return undefined;
    }
  }
}

/** Older servers and some aggregated APIs label a document `text/plain`, though it is JSON. */
function parsedOrAsIs(text: string): unknown {
  try {
    return parseServerJson(text);
  } catch {
    return text;
  }
}
