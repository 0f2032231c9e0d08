// This is apart from `createClient`, whose declaration must not reach Node's types through `ClusterAccess`.
import type { ClusterAccess } from '../config/access.js';
import type { Client } from './client.js';
import { Discovery } from './discovery/discovery.js';
import { OpenApiDocuments } from './discovery/open-api.js';
import type { ClientOptions } from './options.js';
import { Requester } from './requests/requester.js';
import { UntypedClient } from './untyped-client.js';

/** Makes a client from settings that are already resolved. */
export function clientWith(access: ClusterAccess, options: ClientOptions): Client {
  const requester = Requester.open(access, options);
  const shared = { requester, discovery: new Discovery(requester), documents: new OpenApiDocuments(requester) };
  return new UntypedClient(shared, options.namespace ?? access.namespace) as unknown as Client;
}
