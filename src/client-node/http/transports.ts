// The process-wide pool of connections, like Node's global agent. Many programs make a new KubeConfig for each request
// and none closes one, so requests share connections whenever their server, TLS settings and client certificate are
// equal.
import type { Endpoint } from '../../transport/contract.js';
import { Transport } from '../../transport/transport.js';
import { certificateOf, type Security } from '../config/security.js';

const IDLE_MS = 60_000;
const NEVER = new AbortController().signal;
const transports = new Map<string, { transport: Transport; expiry: NodeJS.Timeout }>();

/**
 * The agents that a KubeConfig has made, each with the options that it was made from. A request with those options
 * bypasses the agent and uses the pool.
 */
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
