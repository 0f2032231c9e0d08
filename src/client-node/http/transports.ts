import type { Agent } from 'node:http';

import type { Endpoint } from '../../transport/contract.js';
import { sharedWeakMap } from '../across-formats.js';
import type { Security } from '../config/security.js';
import { type Dispatcher, DispatcherTransport } from './dispatcher-transport.js';
import type { MockableTransport } from './mockable-transport.js';

/**
 * The agents that a KubeConfig has made, each with the options that it was made from. A request with those options
 * bypasses the agent and uses a shared one.
 */
export const ownAgents: WeakMap<object, Security> = sharedWeakMap('agents');

let loading: Promise<typeof import('./node-transport.js')> | undefined;

export async function transportFor(
  endpoint: Endpoint,
  security: Security,
  headers: object,
): Promise<MockableTransport> {
  const { agent, dispatcher } = security;
  if (dispatcher) return new DispatcherTransport(endpoint, dispatcher as Dispatcher, Object.keys(headers));
  const { NodeTransport } = await (loading ??= import('./node-transport.js'));
  return new NodeTransport(endpoint, agent && ownAgents.get(agent) !== security ? (agent as Agent) : undefined);
}
