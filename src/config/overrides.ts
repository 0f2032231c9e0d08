// Applies kubectl's connection flags on top of a kubeconfig, like clientcmd's `ConfigOverrides`.
import { resolve } from 'node:path';

import type { JsonObject } from '../core/json/data.js';
import { checkOptions } from '../core/options.js';
import type { Entry } from './kubeconfig/entry.js';
import type { ConfigOverrides } from './options.js';

const OF_CLUSTER = [
  'cluster',
  'server',
  'tlsServerName',
  'certificateAuthority',
  'insecureSkipTlsVerify',
  'disableCompression',
];
const OF_USER = ['user', 'token', 'username', 'password', 'clientCertificate', 'clientKey', 'as', 'asUid', 'asGroups'];

export function checkOverrides(overrides: ConfigOverrides): void {
  checkOptions('overrides', overrides, [...OF_CLUSTER, ...OF_USER]);
}

/**
 * Applies the overrides to a cluster. A new server drops the kubeconfig's `tls-server-name`. A new CA, or skipping
 * verification, replaces both of those settings.
 */
export function overriddenCluster(cluster: Entry, overrides: ConfigOverrides): Entry {
  const { server, tlsServerName, certificateAuthority, insecureSkipTlsVerify = false } = overrides;
  return cluster.with({
    ...(server && { server, 'tls-server-name': null }),
    ...(overrides.disableCompression === true && { 'disable-compression': true }),
    ...(tlsServerName && { 'tls-server-name': tlsServerName }),
    ...((certificateAuthority || insecureSkipTlsVerify) && {
      ...fileField('certificate-authority', certificateAuthority),
      'insecure-skip-tls-verify': insecureSkipTlsVerify,
    }),
  });
}

export function overriddenUser(user: Entry, overrides: ConfigOverrides): Entry {
  const { token, username, password, clientCertificate, clientKey, as, asUid, asGroups = [] } = overrides;
  return user.with({
    ...(token && { token, tokenFile: null }),
    ...(username && { username }),
    ...(password && { password }),
    ...(clientCertificate && fileField('client-certificate', clientCertificate)),
    ...(clientKey && fileField('client-key', clientKey)),
    ...(as && { as }),
    ...(asUid && { 'as-uid': asUid }),
    ...(asGroups.length > 0 && { 'as-groups': [...asGroups] }),
  });
}

function fileField(field: string, path: string | undefined): JsonObject {
  return { [field]: path ? resolve(path) : null, [`${field}-data`]: null };
}
