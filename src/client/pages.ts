import { isApiError } from '../core/errors.js';
import type { KubeObject } from '../core/object.js';
import type { ApiResource, ObjectList } from './client.js';

/** One reply to a list request. Items of built-in kinds come without `apiVersion` and `kind`. */
export interface Page {
  metadata: { resourceVersion: string; continue?: string };
  items: Partial<KubeObject>[] | null;
}

export type FetchPage = (query: { limit?: number; continue?: string | undefined }) => Promise<Page>;

export const DEFAULT_PAGE_SIZE: number = 500;

/** All pages, from one moment. If the server forgets that moment on the way, the list is read again in one piece. */
export async function readAllPages(resource: ApiResource, fetchPage: FetchPage, limit: number): Promise<ObjectList> {
  let pages = [await fetchPage({ limit })];
  try {
    for (let token = pages[0]!.metadata.continue; token; token = pages.at(-1)!.metadata.continue) {
      pages.push(await fetchPage({ limit, continue: token }));
    }
  } catch (error) {
    if (!isApiError(error, 'Expired')) throw error;
    pages = [await fetchPage({})];
  }
  return {
    apiVersion: resource.apiVersion,
    kind: `${resource.kind}List`,
    metadata: { resourceVersion: pages[0]!.metadata.resourceVersion },
    items: pages.flatMap((page) => itemsOf(page, resource)),
  };
}

/** Items already given cannot be taken back, so an expired list goes on with the token that the refusal offers. */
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
