// A KubeConfig's cluster and user, read by keelson's own rules. Where the original accepts more, so does this.
import type { ClusterAccess } from '../../config/access.js';
import { credentialSourceOf } from '../../config/credentials/credential-source.js';
import { ANONYMOUS } from '../../config/credentials/credentials.js';
import { endpointOf } from '../../config/endpoint.js';
import { impersonationHeaders } from '../../config/impersonation.js';
import { Entry } from '../../config/kubeconfig/entry.js';
import type { JsonObject } from '../../core/json/data.js';
import { type Cluster, exportCluster, exportUser, type User } from './config-types.js';

type AnyCluster = Omit<Cluster, 'skipTLSVerify'> & { skipTLSVerify?: boolean };

/** In which the two entries differ. */
export interface AccessRules {
  usesProxyVariables: boolean;
  /** Otherwise credentials go over plain HTTP only with `skipTLSVerify`. */
  trustsPlainHttp: boolean;
}

export function accessFor(cluster: AnyCluster, user: User, rules: AccessRules): ClusterAccess {
  const clusterEntry = entryOf('cluster', exportCluster(cluster)).with({
    ...((cluster.skipTLSVerify || cluster.caFile) && { 'certificate-authority-data': null }),
    ...(cluster.skipTLSVerify && { 'certificate-authority': null }),
    'insecure-skip-tls-verify': Boolean(cluster.skipTLSVerify),
  });
  const userEntry = entryOf('user', exportUser(withoutProvider(user))).with({
    ...(user.certFile && { 'client-certificate-data': null }),
    ...(user.keyFile && { 'client-key-data': null }),
    ...(user.token && { username: null, password: null }),
  });
  const endpoint = endpointOf(clusterEntry, userEntry);
  if (!cluster.proxyUrl && !rules.usesProxyVariables) endpoint.proxy = undefined;
  const isTrusted = endpoint.server.protocol === 'https:' || cluster.skipTLSVerify || rules.trustsPlainHttp;
  // As in the original, the user's entry gets the new tokens, for its other clusters and for `exportConfig`.
  const onRenewed = (tokens: Record<string, string>): void => {
    const { config } = user.authProvider as { config: object };
    // Unlike an assignment, `Reflect.set` does not throw on a frozen entry.
    for (const [field, token] of Object.entries(tokens)) Reflect.set(config, field, token);
  };
  return {
    endpoint,
    credentials: isTrusted
      ? credentialSourceOf(userEntry, clusterEntry, { takesAnyPlugin: true, onRenewed })
      : ANONYMOUS,
    impersonation: impersonationHeaders(userEntry),
    acceptsGzip: cluster.disableCompression !== true,
    namespace: 'default',
  };
}

/** The original has providers that kubectl lacks, which stand for other settings. */
export function withoutProvider(user: User): User {
  const { name, config = {} } = (user.authProvider ?? {}) as { name?: string; config?: Record<string, string> };
  const plain = { ...user, authProvider: undefined };
  if (config['tokenFile']) return { ...plain, tokenFile: config['tokenFile'] };
  if (user.exec || config['exec']) return { ...plain, exec: (user.exec as unknown) ?? config['exec'] };
  const canRenew = name === 'oidc' && config['idp-issuer-url'] && config['client-id'];
  const token = config['id-token'] ?? config['access-token'];
  return token && !canRenew ? { ...plain, token } : user;
}

function entryOf(section: 'cluster' | 'user', exported: unknown): Entry {
  const { name, [section]: fields } = JSON.parse(JSON.stringify(exported)) as JsonObject;
  return new Entry(fields as JsonObject, { file: '', name: name as string }, `${section} ${JSON.stringify(name)}`);
}
