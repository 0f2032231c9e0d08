// exec, attach and port-forward ask for their connection through the public `request`, so that they work with any wrapper
// of a `Client` that passes its requests on. `Client` has no method for upgrades, since its types need none of Node's.
import { KeelsonError } from '../../core/errors.js';
import type { Upgrade } from '../../transport/contract.js';
import type { Link } from '../../transport/upgrade/link.js';
import type { Client } from '../client.js';
import type { RawRequest } from '../options.js';

/** It is a registered symbol, since a program may load both the ES module and the CommonJS build. */
const UPGRADE = Symbol.for('keelson.upgrade');

/** The link goes to a callback, past whatever a wrapper does with replies. */
interface UpgradeRequest {
  upgrade: Upgrade;
  onLink: (link: Link) => void;
}

export async function requestLink(kube: Client, request: RawRequest, upgrade: Upgrade): Promise<Link> {
  let opened: Link | undefined;
  const upgrading: UpgradeRequest = { upgrade, onLink: (link) => void (opened = link) };
  await kube.request({ ...request, [UPGRADE]: upgrading } as RawRequest);
  if (opened !== undefined) return opened;
  throw new KeelsonError(
    `the client opened no connection for ${request.path}; a wrapper's request must pass on its argument, or a { ...copy } of it`,
  );
}

export function upgradeRequestOf(request: RawRequest): UpgradeRequest | undefined {
  return (request as { [UPGRADE]?: UpgradeRequest })[UPGRADE];
}
