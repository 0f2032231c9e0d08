// exec, attach and port-forward ask for an upgraded connection through `Client.request`, with a symbol-keyed option.
// That works with any wrapper of a `Client` that passes its requests on, and keeps Node's types out of `Client`.
import { KeelsonError } from '../../core/errors.js';
import type { Upgrade } from '../../transport/contract.js';
import type { Link } from '../../transport/upgrade/link.js';
import type { Client } from '../client.js';
import type { RawRequest } from '../options.js';

/** The symbol is registered, since a program may load both the ES module and the CommonJS build. */
const UPGRADE = Symbol.for('keelson.upgrade');

/** The link is passed to a callback and not returned, since a wrapper of the client may copy or change replies. */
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
