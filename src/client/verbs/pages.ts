// Lists in chunks, with `limit` and `continue`, like client-go's `ListPager`.
import { isApiError } from '../../core/errors.js';
import type { KubeObject } from '../../core/object.js';
import type { ApiResource, ObjectList } from '../client.js';

/** One reply to a list request. Items of built-in kinds come without `apiVersion` and `kind`. */
export interface Page {
  metadata: { resourceVersion: string; continue?: string; remainingItemCount?: number };
  items?: Partial<KubeObject>[] | null | undefined;
}

export type FetchPage = (query: { limit?: number; continue?: string | undefined }) => Promise<Page>;

export const DEFAULT_PAGE_SIZE: number = 500;

/**
 * Reads all pages of one consistent snapshot. If the continue token expires, the list is read again in a single
 * request. `keep` maps each object as its page arrives, so that the rest of the object can be freed.
 */
export async function readAllPages<Kept = KubeObject>(
  resource: ApiResource,
  fetchPage: FetchPage,
  limit: number,
  keep: (object: KubeObject) => Kept = (object) => object as Kept,
): Promise<ObjectList<Kept>> {
  const read = async (query: Parameters<FetchPage>[0]): Promise<Pick<Page, 'metadata'> & { items: Kept[] }> => {
    const page = await fetchPage(query);
    return { metadata: page.metadata, items: itemsOf(page, resource).map((object) => keep(object)) };
  };
  let pages = [await read({ limit })];
  try {
    for (let token = pages[0]!.metadata.continue; token; token = pages.at(-1)!.metadata.continue) {
      pages.push(await read({ limit, continue: token }));
    }
  } catch (error) {
    if (!isApiError(error, 'Expired')) throw error;
    pages = [await read({})];
  }
  return {
    apiVersion: resource.apiVersion,
    kind: `${resource.kind}List`,
    metadata: { resourceVersion: pages[0]!.metadata.resourceVersion },
    items: pages.flatMap(({ items }) => items),
  };
}

/**
 * Yields the items page by page. Items already yielded cannot be taken back, so after a token expires, the list
 * continues from a newer snapshot, with the token in the server's 410 reply.
 */
export async function* iteratePages(
  resource: ApiResource,
  fetchPage: FetchPage,
  limit: number,
): AsyncGenerator<KubeObject, void> {
  let token: string | undefined;
  do {
    const page = await fetchPage({ limit, continue: token }).catch((error: unknown) => {
      const offered = isApiError(error, 'Expired') ? error.status.metadata?.continue : undefined;
      if (offered === undefined) throw error;
      return fetchPage({ limit, continue: offered });
    });
    yield* itemsOf(page, resource);
    token = page.metadata.continue;
  } while (token);
}

export function itemsOf({ items }: Page, { apiVersion, kind }: ApiResource): KubeObject[] {
  return (items ?? []).map((item) => (item.kind === undefined ? { apiVersion, kind, ...item } : item) as KubeObject);
}
