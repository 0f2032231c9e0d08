import type { RequestOptions } from 'node:https';

import { clientFromAccess } from '../../client/client-from-access.js';
import type { Client } from '../../client/client.js';
import { segment } from '../../client/requests/paths.js';
import type { Pod } from '../../kinds/core/v1.js';
import { type BaseKubeConfig, serverOf } from '../config/kube-config.js';
import { accessOf, type Security } from '../config/security.js';
import { expectNockToLetThrough } from '../http/nock-consent.js';
import { headersOf } from '../http/send.js';

/**
 * Makes a keelson `Client` from a KubeConfig, for the functions of `keelson/pods`. `path` is where it will connect. The
 * caller must close it.
 */
export async function clientOf(config: BaseKubeConfig, path: string): Promise<Client> {
  const server = new URL(serverOf(config));
  await expectNockToLetThrough(new URL(serverOf(config) + path));
  const security: Security = {};
  await config.applyToHTTPSOptions(security as RequestOptions);
  const { authorization, ...headers } = headersOf(security.headers ?? {});
  return clientFromAccess(
    { ...accessOf(server, security, authorization as string | undefined), impersonation: headers },
    {},
  );
}

export function podPath({ namespace, name }: { namespace: string; name: string }, subresource: string): string {
  return `/api/v1/namespaces/${segment(namespace, 'namespace')}/pods/${segment(name, 'name')}/${subresource}`;
}

/**
 * A stand-in that `keelson/pods` takes for a Pod that was already read, and so does not fetch. A Role written for
 * @kubernetes/client-node may not allow getting Pods.
 */
export function podNamed(namespace: string, name: string): Pod {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name, uid: '' }, spec: { containers: [] } };
  return pod as unknown as Pod;
}
