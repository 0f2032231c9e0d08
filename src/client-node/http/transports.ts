// Many programs make a new KubeConfig for each request, and none closes one. So connections belong to the process, as those
// of Node's global agent do, and are shared by requests with the same server, trust and certificate.
import type { Endpoint } from '../../transport/contract.js';
import { Transport } from '../../transport/transport.js';
import { certificateOf, type Security } from '../config/security.js';

const IDLE_MS = 60_000;
const NEVER = new AbortController().signal;
const transports = new Map<string, { transport: Transport; expiry: NodeJS.Timeout }>();

/** For each agent that a KubeConfig has made, the settings that it repeats, and so adds nothing to. */
export const ownAgents: WeakMap<object, Security> = new WeakMap();

export async function transportFor(endpoint: Endpoint, security: Security): Promise<Transport> {
  const { agent, dispatcher } = security;
  if (dispatcher || (agent && ownAgents.get(agent) !== security)) {
    return new (await import('./borrowed-transport.js')).BorrowedTransport(endpoint, NEVER, security);
  }
  const { server, ca, insecure, serverName, proxy } = endpoint;
  const { cert, key: privateKey } = certificateOf(security) ?? {};
  const key = [server.origin, insecure, serverName, proxy, ca, cert, privateKey].join('\0');
  const known = transports.get(key);
  if (known !== undefined) return (known.expiry.refresh(), known.transport);
  const transport = new Transport({ ...endpoint, server: new URL(server.origin) }, NEVER);
  const expiry = setTimeout(() => (transports.delete(key), transport.drain()), IDLE_MS).unref();
  transports.set(key, { transport, expiry });
  return transport;
}
