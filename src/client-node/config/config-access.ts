// Converts a KubeConfig's cluster and user to keelson's own settings. Where @kubernetes/client-node accepts more than
// kubectl does, such as both a CA and `skipTLSVerify`, the entries are adjusted so that keelson accepts them too.
import type { ClusterAccess } from '../../config/access.js';
import { credentialSourceOf } from '../../config/credentials/credential-source.js';
import { ANONYMOUS } from '../../config/credentials/credentials.js';
import { impersonationHeaders } from '../../config/impersonation.js';
import { Entry } from '../../config/kubeconfig/entry.js';
import type { JsonObject } from '../../core/json/data.js';
import { type Cluster, exportCluster, exportUser, type User } from './config-types.js';
import { uncheckedCredentialsOf, uncheckedEndpointOf } from './placeholders.js';

type AnyCluster = Omit<Cluster, 'skipTLSVerify'> & { skipTLSVerify?: boolean };

/** The rules in which the current entry point and the v0 one differ. */
export interface AccessRules {
  usesProxyVariables: boolean;
  /** Whether credentials are always sent over plain HTTP. If false, they are sent there only with `skipTLSVerify`. */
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
  const endpoint = uncheckedEndpointOf(clusterEntry, userEntry);
  if (!cluster.proxyUrl && !rules.usesProxyVariables) endpoint.proxy = undefined;
  const isTrusted = endpoint.server.protocol === 'https:' || cluster.skipTLSVerify || rules.trustsPlainHttp;
  // As in @kubernetes/client-node, renewed tokens are stored in the user's entry, where its other clusters and
  // `exportConfig` find them.
  const onRenewed = (tokens: Record<string, string>): void => {
    const { config } = user.authProvider as { config: object };
    // Unlike an assignment, `Reflect.set` does not throw on a frozen entry.
    for (const [field, token] of Object.entries(tokens)) Reflect.set(config, field, token);
  };
  return {
    endpoint,
    credentials: isTrusted
      ? uncheckedCredentialsOf(userEntry, (entry) =>
          credentialSourceOf(entry, clusterEntry, { takesAnyPlugin: true, onRenewed }),
        )
      : ANONYMOUS,
    impersonation: impersonationHeaders(userEntry),
    acceptsGzip: cluster.disableCompression !== true,
    namespace: 'default',
  };
}

/**
 * @kubernetes/client-node has auth-providers that kubectl lacks, such as `tokenFile`. This replaces each with the
 * equivalent kubeconfig setting.
 */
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
