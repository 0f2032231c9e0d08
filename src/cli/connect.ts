import type { Client } from '../client/client.js';
import { createClient } from '../client/create-client.js';
import type { ConfigOverrides } from '../config/options.js';
import { printError, printRaw, printWarning } from './print.js';
import { requestLog } from './request-log.js';

/** The flags that may come before or after any verb. */
export interface ConnectionFlags extends Omit<ConfigOverrides, 'asGroups'> {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  asGroup?: string[];
  requestTimeout?: number;
  warningsAsErrors?: boolean;
  v?: number;
}

/** Runs `work` with a client that prints each of the server's warnings once. An empty flag counts as not given. */
export async function withClient<Result>(
  flags: ConnectionFlags,
  work: (kube: Client) => Promise<Result>,
): Promise<Result> {
  const { cluster, server, tlsServerName, certificateAuthority, insecureSkipTlsVerify, disableCompression } = flags;
  const { user, token, username, password, clientCertificate, clientKey, as, asUid, asGroup: asGroups } = flags;
  const warned = new Set<string>();
  const kube = createClient({
    kubeconfig: flags.kubeconfig || undefined,
    context: flags.context || undefined,
    namespace: flags.namespace || undefined,
    overrides: {
      cluster,
      server,
      tlsServerName,
      certificateAuthority,
      insecureSkipTlsVerify,
      disableCompression,
      user,
      token,
      username,
      password,
      clientCertificate,
      clientKey,
      as,
      asUid,
      asGroups,
    },
    timeoutMs: flags.requestTimeout,
    onRequest: requestLog(flags.v ?? 0),
    onPluginOutput: printRaw,
    onWarning(message) {
      if (!warned.has(message)) printWarning(message);
      warned.add(message);
    },
  });
  try {
    return await work(kube);
  } finally {
    // Only now, since a verb that sees a failure may stop short.
    if (flags.warningsAsErrors === true && warned.size > 0) printError('the server gave a warning');
    kube.close();
  }
}
