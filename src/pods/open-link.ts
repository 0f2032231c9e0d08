import type { ApiResource, Client } from '../client/client.js';
import type { RawRequest } from '../client/options.js';
import { requestLink } from '../client/requests/link-request.js';
import { objectPath } from '../client/requests/paths.js';
import { isApiError, isNetworkError } from '../core/errors.js';
import type { Pod } from '../kinds/core/v1.js';
import type { Upgrade } from '../transport/contract.js';
import { isConnectionLost, UpgradeMismatch } from '../transport/failures.js';
import type { Link } from '../transport/upgrade/link.js';

const PODS = { apiVersion: 'v1', plural: 'pods', namespaced: true } as ApiResource;
const CODES_FOR_A_WRONG_WAY = new Set([400, 403, 405, 426, 501, 502]);

export const V4 = 'v4.channel.k8s.io';
export const V5 = 'v5.channel.k8s.io';

export function podPath({ metadata }: Pod, subresource: string): string {
  return objectPath(PODS, metadata.namespace!, metadata.name, subresource);
}

/**
 * Opens a link in the first of these ways that is granted. A WebSocket is a GET and SPDY a POST, and many a Role allows
 * only the second, while many a proxy passes only the first. Nothing has run when a way is refused.
 */
export async function openLink(kube: Client, request: RawRequest, offered: readonly Upgrade[]): Promise<Link> {
  // Bun replaces `ws` with a module that cannot read frames from a connection of ours.
  const ways = 'Bun' in globalThis ? offered.filter(({ streams }) => streams !== undefined) : offered;
  const refusals: unknown[] = [];
  for (const way of ways) {
    try {
      const method = way.streams === undefined ? 'GET' : 'POST';
      return await requestLink(kube, { ...request, method, accept: '*/*' }, way);
    } catch (error) {
      if (!mayBeAboutTheWay(error, way)) throw error;
      refusals.push(error);
    }
  }
  // The refusal of the POST names the verb that a Role needs on every version of Kubernetes.
  const ofPost = refusals.find((error, index) => ways[index]!.streams && isFromApiServer(error));
  throw refusals.find((error) => isApiError(error) && !CODES_FOR_A_WRONG_WAY.has(error.code)) ?? ofPost ?? refusals[0];
}

function mayBeAboutTheWay(error: unknown, { streams }: Upgrade): boolean {
  // With SPDY nothing runs before the streams are opened. A WebSocket that fails on its way back may have run a command.
  const isHarmless = streams !== undefined;
  if (isNetworkError(error))
    return isHarmless && (error.cause instanceof UpgradeMismatch || isConnectionLost(error.cause));
  if (!isApiError(error) || error.code === 401) return false;
  if (!isFromApiServer(error)) return isHarmless || error.code < 500 || error.code === 501;
  // A proxy that drops the headers of an upgrade leaves the server with a plain request.
  return error.code === 403 || /upgrade/i.test(error.message);
}

function isFromApiServer(error: unknown): boolean {
  return isApiError(error) && error.status.kind === 'Status';
}
