import { resolveAccess } from '../config/access.js';
import { checkOptionsOf } from './check-options.js';
import { clientFromAccess } from './client-from-access.js';
import type { Client } from './client.js';
import type { ClientOptions } from './options.js';

/**
 * Makes a client for the cluster that kubectl would use: by the kubeconfig, or else from inside a Pod. It reads its
 * settings now, and connects on first use.
 *
 * @example
 * const kube = createClient();
 * const { items } = await kube.list({ apiVersion: 'v1', kind: 'Pod' });
 */
export function createClient(options: ClientOptions = {}): Client {
  checkOptionsOf('createClient', options);
  return clientFromAccess(resolveAccess(options), options);
}
