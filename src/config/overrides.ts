import { resolve } from 'node:path';

import type { JsonObject } from '../core/data.js';
import { checkOptions } from '../core/options.js';
import type { Entry } from './kubeconfig.js';
import type { ConfigOverrides } from './options.js';

const OF_CLUSTER = ['cluster', 'server', 'tlsServerName', 'certificateAuthority', 'insecureSkipTlsVerify'];
const OF_USER = ['user', 'token', 'clientCertificate', 'clientKey', 'as', 'asUid', 'asGroups'];

export function checkOverrides(overrides: ConfigOverrides): void {
  checkOptions('overrides', overrides, [...OF_CLUSTER, ...OF_USER]);
}

/** Another server has another name, and one way to trust a server replaces any other. */
export function overriddenCluster(cluster: Entry, overrides: ConfigOverrides): Entry {
  const { server, tlsServerName, certificateAuthority, insecureSkipTlsVerify = false } = overrides;
  return cluster.with({
    ...(server && { server, 'tls-server-name': null }),
    ...(tlsServerName && { 'tls-server-name': tlsServerName }),
    ...((certificateAuthority || insecureSkipTlsVerify) && {
      ...fileField('certificate-authority', certificateAuthority),
      'insecure-skip-tls-verify': insecureSkipTlsVerify,
    }),
  });
}

/** A token also stands in for a plugin, which kubectl then does not run. */
export function overriddenUser(user: Entry, overrides: ConfigOverrides): Entry {
  const { token, clientCertificate, clientKey, as, asUid, asGroups = [] } = overrides;
  return user.with({
    ...(token && { token, tokenFile: null, exec: null }),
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
