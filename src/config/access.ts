import { createSecureContext } from 'node:tls';

import { ConfigError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import type { Endpoint, Headers } from '../transport/contract.js';
import { impersonationHeaders } from './impersonation.js';
import {
  checkedPath,
  defaultKubeconfigPaths,
  Entry,
  type Kubeconfig,
  loadKubeconfig,
  type Section,
} from './kubeconfig.js';
import type { ConfigOverrides } from './options.js';
import { checkOverrides, overriddenCluster, overriddenUser } from './overrides.js';
import { isSendableToken, tokenFromFile, type TokenSource } from './token.js';

/** All that it takes to talk to one cluster as one user. */
export interface ClusterAccess {
  endpoint: Endpoint;
  token: TokenSource | undefined;
  /** Sent with every request. */
  headers: Headers;
  namespace: string;
}

/** Ignoring one of these would connect in another way, or as another user, than the kubeconfig says. */
const UNSUPPORTED = {
  cluster: ['proxy-url'],
  user: ['exec', 'auth-provider', 'username', 'password'],
};

/** Reads the kubeconfig, and follows one of its contexts. */
export function resolveAccess(choice: {
  kubeconfig?: string | undefined;
  context?: string | undefined;
  overrides?: ConfigOverrides | undefined;
}): ClusterAccess {
  const { overrides = {} } = choice;
  checkOverrides(overrides);
  const paths =
    choice.kubeconfig === undefined
      ? defaultKubeconfigPaths()
      : [checkedPath(choice.kubeconfig, 'the kubeconfig option')];
  const config = loadKubeconfig(paths, { mustExist: choice.kubeconfig !== undefined });
  const contextName = choice.context ?? config.currentContext;
  if (config.files.length === 0 && (!overrides.server || contextName !== undefined)) {
    throw new ConfigError(`found no kubeconfig at ${paths.join(' or ')}`);
  }
  if (contextName === undefined && !overrides.server && !overrides.cluster) {
    throw new ConfigError(`${config.files.join(', ')}: no current-context is set, and no context was named`);
  }
  const context = lookUp(config, 'context', contextName);
  const clusterName = overrides.cluster || context.text('cluster');
  if (clusterName === undefined && !overrides.server) context.fail('it names no cluster');
  const endpoint = endpointOf(overriddenCluster(lookUp(config, 'cluster', clusterName), overrides));
  const namespace = context.text('namespace') ?? 'default';

  // Credentials never go out in the clear.
  const isSecure = endpoint.server.protocol === 'https:';
  const userName = overrides.user || context.text('user');
  const isUsed = isSecure || config.user.has(userName ?? '');
  const user = overriddenUser(lookUp(config, 'user', isUsed ? userName : undefined), overrides);
  const headers = impersonationHeaders(user);
  if (!isSecure) return { endpoint, token: undefined, headers, namespace };
  refuseUnsupported(user, UNSUPPORTED.user);
  return {
    endpoint: { ...endpoint, clientCertificate: certificateOf(user) },
    token: tokenOf(user),
    headers,
    namespace,
  };
}

function lookUp(config: Kubeconfig, section: Section, name: string | undefined): Entry {
  if (name === undefined) return new Entry({}, '', `the ${section}`);
  const entry = config[section].get(name);
  if (entry !== undefined) return entry;
  const hint = didYouMean(name, [...config[section].keys()]);
  throw new ConfigError(`${config.files.join(', ')}: there is no ${section} ${JSON.stringify(name)}${hint}`);
}

function refuseUnsupported(entry: Entry, fields: string[]): void {
  for (const field of fields) if (entry.has(field)) entry.fail(`keelson does not support "${field}"`);
}

function endpointOf(cluster: Entry): Endpoint {
  refuseUnsupported(cluster, UNSUPPORTED.cluster);
  const address = cluster.text('server') ?? cluster.fail('it has no server');
  const server = URL.parse(address);
  if (server === null || !['https:', 'http:'].includes(server.protocol)) {
    cluster.fail('its server must be a URL that starts with https:// or http://');
  }
  if (server.username !== '' || server.password !== '')
    cluster.fail('its server must not hold a user name or password');

  const ca = cluster.bytes('certificate-authority');
  const insecure = cluster.flag('insecure-skip-tls-verify');
  if (ca?.includes('-----BEGIN ') === false) cluster.fail('its certificate-authority is not PEM');
  if (ca !== undefined && insecure) cluster.fail('it has both a certificate-authority and insecure-skip-tls-verify');
  return { server, ca, insecure, serverName: cluster.text('tls-server-name') };
}

function certificateOf(user: Entry): Endpoint['clientCertificate'] {
  const cert = user.bytes('client-certificate');
  const key = user.bytes('client-key');
  if (cert === undefined && key === undefined) return undefined;
  if (cert === undefined || key === undefined) user.fail('it needs both a client-certificate and a client-key');
  try {
    createSecureContext({ cert, key });
  } catch {
    user.fail('its client-certificate and client-key are not a matching pair in PEM');
  }
  return { cert, key };
}

function tokenOf(user: Entry): TokenSource | undefined {
  const file = user.path('tokenFile');
  if (file !== undefined) return tokenFromFile(file);
  const token = user.text('token')?.trim();
  if (token === undefined) return undefined;
  return isSendableToken(token) ? (): string => token : user.fail('its token must be one line of ASCII');
}
