// This file must stay apart from create-client.ts. The main entry's declarations include that file's, and
// `ClusterAccess` would bring Node's types into them.
import type { ClusterAccess } from '../config/access.js';
import type { Client } from './client.js';
import { Discovery } from './discovery/discovery.js';
import { OpenApiDocuments } from './discovery/open-api.js';
import type { ClientOptions } from './options.js';
import { Requester } from './requests/requester.js';
import { UntypedClient } from './untyped-client.js';

/** Makes a client from settings that are already resolved. */
export function clientFromAccess(access: ClusterAccess, options: ClientOptions): Client {
  const requester = Requester.open(access, options);
  const shared = { requester, loader: requester, discovery: new Discovery(), documents: new OpenApiDocuments() };
  return new UntypedClient(shared, options.namespace ?? access.namespace) as unknown as Client;
}
