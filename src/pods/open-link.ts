// Upgrades a request for exec, attach or port-forward, falling back between protocols as client-go's `FallbackExecutor`
// does.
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
const CODES_FOR_A_REFUSED_UPGRADE = new Set([400, 403, 405, 426, 501, 502]);

export const V4 = 'v4.channel.k8s.io';
export const V5 = 'v5.channel.k8s.io';

export function podPath({ metadata }: Pod, subresource: string): string {
  return objectPath(PODS, metadata.namespace!, metadata.name, subresource);
}

/**
 * Tries the offered upgrades in order, and returns the first connection that is granted. A WebSocket is a GET and SPDY
 * a POST. Many Roles allow only the POST, and many proxies pass only WebSockets. The next upgrade is tried only when
 * the failure shows that no command has run.
 */
export async function openLink(kube: Client, request: RawRequest, offered: readonly Upgrade[]): Promise<Link> {
  // Only SPDY works under Bun, which replaces `ws` with a module that cannot read frames from a socket that keelson
  // opened.
  const upgrades = 'Bun' in globalThis ? offered.filter(({ streams }) => streams !== undefined) : offered;
  const refusals: unknown[] = [];
  for (const upgrade of upgrades) {
    try {
      const method = upgrade.streams === undefined ? 'GET' : 'POST';
      return await requestLink(kube, { ...request, method, accept: '*/*' }, upgrade);
    } catch (error) {
      if (!mayTryNextUpgrade(error, upgrade)) throw error;
      refusals.push(error);
    }
  }
  // The refusal of the POST is the more useful: it names `create`, the verb that works on every version of Kubernetes.
  const ofPost = refusals.find((error, index) => upgrades[index]!.streams && isFromApiServer(error));
  throw (
    refusals.find((error) => isApiError(error) && !CODES_FOR_A_REFUSED_UPGRADE.has(error.code)) ?? ofPost ?? refusals[0]
  );
}

function mayTryNextUpgrade(error: unknown, { streams }: Upgrade): boolean {
  // With SPDY nothing runs until the client opens its streams. A WebSocket handshake whose reply is lost may have run
  // the command.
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
