import { identityHeaders } from '../config/impersonation.js';
import type { Discovery } from './discovery/discovery.js';
import type { OpenApiDocuments } from './discovery/open-api.js';
import type { DerivedClientOptions } from './options.js';
import type { Requester } from './requests/requester.js';
import { takeUserAccess } from './requests/user-access.js';
import { writeGateOf } from './requests/write-gate.js';

/** The connections and caches that a client shares with the clients that its `with` makes. */
export interface Shared {
  requester: Requester;
  /** Fills the two caches. It is the first client's requester, or that of a user who has a token. */
  loader: Requester;
  discovery: Discovery;
  documents: OpenApiDocuments;
}

/** What the client that `with` makes from these options works with. */
export function derive(parent: Shared, options: DerivedClientOptions): Shared {
  const shared = { ...parent };
  const user = takeUserAccess(options);
  if (user !== undefined) {
    shared.requester = shared.requester.forUser(user);
    if ('authorization' in user) shared.loader = shared.requester;
  } else if (options.as !== undefined) shared.requester = shared.requester.impersonating(identityHeaders(options.as));
  if (options.signal !== undefined) shared.requester = shared.requester.until(options.signal);
  if (options.warningPrefix !== undefined) shared.requester = shared.requester.prefixing(options.warningPrefix);
  const writeGate = writeGateOf(options);
  if (writeGate !== undefined) shared.requester = shared.requester.gatedBy(writeGate);
  return shared;
}
