import { type ClusterAccess, resolveAccess } from '../config/access.js';
import { checkOptionsOf } from './check-options.js';
import type { Client } from './client.js';
import { Discovery } from './discovery/discovery.js';
import { OpenApiDocuments } from './discovery/open-api.js';
import type { ClientOptions } from './options.js';
import { Requester } from './requests/requester.js';
import { UntypedClient } from './untyped-client.js';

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
  return clientWith(resolveAccess(options), options);
}

/** Makes a client from settings that are already resolved. */
export function clientWith(access: ClusterAccess, options: ClientOptions): Client {
  const requester = Requester.open(access, options);
  const shared = { requester, discovery: new Discovery(requester), documents: new OpenApiDocuments(requester) };
  return new UntypedClient(shared, options.namespace ?? access.namespace) as unknown as Client;
}
