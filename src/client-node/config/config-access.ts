// Converts a KubeConfig's cluster and user to keelson's own settings. Where @kubernetes/client-node accepts more than
// kubectl does, such as both a CA and `skipTLSVerify`, the entries are adjusted so that keelson accepts them too.
import { existsSync } from 'node:fs';

import type { ClusterAccess } from '../../config/access.js';
import { credentialSourceOf } from '../../config/credentials/credential-source.js';
import { ANONYMOUS, type CredentialSource } from '../../config/credentials/credentials.js';
import { RenewedCredentials } from '../../config/credentials/renewed-credentials.js';
import { impersonationHeaders } from '../../config/impersonation.js';
import { Entry } from '../../config/kubeconfig/entry.js';
import { ConfigError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json/data.js';
import { cloudIssuer, cloudSettingsOf, validCloudToken } from './cloud-tokens.js';
import { bufferFromFileOrString } from './config-files.js';
import { type Cluster, exportCluster, exportUser, type User } from './config-types.js';
import { uncheckedCredentialsOf, uncheckedEndpointOf } from './placeholders.js';

type AnyCluster = Omit<Cluster, 'skipTLSVerify'> & { skipTLSVerify?: boolean };

/** The rules in which the current entry point and the v0 one differ. */
export interface AccessRules {
  usesProxyVariables: boolean;
  /** Whether credentials are always sent over plain HTTP. If false, they are sent there only with `skipTLSVerify`. */
  trustsPlainHttp: boolean;
}

/** Stands for the server of a cluster that has none. Such a cluster can fill in options, but no request goes to it. */
const NO_SERVER = 'https://unnamed.invalid';

export function accessFor(cluster: AnyCluster, user: User, rules: AccessRules): ClusterAccess {
  if (cluster.proxyUrl && /^(?!https?:)\w+:\/\//i.test(cluster.server)) throw new ConfigError('Unsupported proxy type');
  const clusterEntry = entryOf('cluster', exportCluster(cluster)).with({
    ...((cluster.skipTLSVerify || cluster.caFile) && { 'certificate-authority-data': null }),
    ...(cluster.skipTLSVerify && { 'certificate-authority': null }),
    server: cluster.server ?? NO_SERVER,
    'insecure-skip-tls-verify': Boolean(cluster.skipTLSVerify),
  });
  const userEntry = userEntryOf(user);
  const endpoint = uncheckedEndpointOf(clusterEntry, userEntry);
  // A program may still verify with the CA, as kubernetes-fluent-client does, which takes it from the agent's options.
  if (cluster.skipTLSVerify && (!cluster.caFile || existsSync(cluster.caFile)))
    endpoint.ca = bufferFromFileOrString(cluster.caFile, cluster.caData) ?? undefined;
  if (!cluster.proxyUrl && !rules.usesProxyVariables) endpoint.proxy = undefined;
  const isTrusted = endpoint.server.protocol === 'https:' || cluster.skipTLSVerify || rules.trustsPlainHttp;
  return {
    endpoint,
    credentials: isTrusted ? credentialsFor(user, clusterEntry) : ANONYMOUS,
    impersonation: impersonationHeaders(userEntry),
    acceptsGzip: cluster.disableCompression !== true,
    namespace: 'default',
  };
}

/** The source of a user's credentials. A plugin that asks about its cluster is told of `cluster`. */
export function credentialsFor(user: User, cluster: Entry = entryOf('cluster', { cluster: {} })): CredentialSource {
  // As in @kubernetes/client-node, renewed tokens are stored in the user's entry, where its other clusters and
  // `exportConfig` find them.
  const onRenewed = (tokens: Record<string, string | undefined>): void => {
    const { config } = user.authProvider as { config: object };
    // Unlike an assignment, `Reflect.set` does not throw on a frozen entry.
    for (const [field, token] of Object.entries(tokens)) Reflect.set(config, field, token);
  };
  const plain = withoutProvider(user);
  if (plain.exec && !(plain.exec as { command?: string }).command && !plain.token)
    throw new ConfigError('No command was specified for exec authProvider!');
  const cloud = plain.token ? undefined : cloudSettingsOf(plain);
  if (cloud !== undefined) return new RenewedCredentials(cloudIssuer(cloud, onRenewed));
  return uncheckedCredentialsOf(userEntryOf(user), (entry) =>
    credentialSourceOf(entry, cluster, { takesAnyPlugin: true, onRenewed }),
  );
}

/**
 * @kubernetes/client-node has auth-providers that kubectl lacks, such as `tokenFile`. This replaces each with the
 * equivalent kubeconfig setting.
 */
export function withoutProvider(user: User): User {
  const { name, config = {} } = (user.authProvider ?? {}) as { name?: string; config?: Record<string, string> };
  const plain = { ...user, authProvider: undefined };
  if (typeof user.authProvider === 'string') return plain;
  if (config['tokenFile']) return { ...plain, tokenFile: config['tokenFile'] };
  if (user.exec || config['exec']) return { ...plain, exec: (user.exec as unknown) ?? config['exec'] };
  const canRenew = name === 'oidc' && config['idp-issuer-url'] && config['client-id'];
  const token = cloudSettingsOf(user) ? validCloudToken(config) : (config['id-token'] ?? config['access-token']);
  return token && !canRenew ? { ...plain, token } : user;
}

function userEntryOf(user: User): Entry {
  return entryOf('user', exportUser(withoutProvider(user))).with({
    ...(user.certFile && { 'client-certificate-data': null }),
    ...(user.keyFile && { 'client-key-data': null }),
    ...(user.token && { username: null, password: null }),
  });
}

function entryOf(section: 'cluster' | 'user', exported: unknown): Entry {
  const { name, [section]: fields } = JSON.parse(JSON.stringify(exported)) as JsonObject;
  return new Entry(fields as JsonObject, { file: '', name: name as string }, `${section} ${JSON.stringify(name)}`);
}
