import type { RequestOptions } from 'node:https';

import { clientFromAccess } from '../../client/client-from-access.js';
import type { Client } from '../../client/client.js';
import { segment } from '../../client/requests/paths.js';
import type { Pod } from '../../kinds/core/v1.js';
import { hasSocketMocks } from '../../transport/connection/interception.js';
import { type BaseKubeConfig, serverOf } from '../config/kube-config.js';
import { accessOf, type Security } from '../config/security.js';
import { expectNockToLetThrough } from '../http/nock-consent.js';
import { headersOf } from '../http/send.js';

/**
 * Makes a keelson `Client` from a KubeConfig, for the functions of `keelson/pods`. `path` is where it will connect. The
 * caller must close it.
 */
export async function clientOf(config: BaseKubeConfig, path: string): Promise<Client> {
  // Nothing is awaited between the choice of the server and that of the user, since the context could change.
  const server = serverOf(config);
  const security: Security = {};
  await config.applyToHTTPSOptions(security as RequestOptions);
  await expectNockToLetThrough(new URL(server + path));
  const { authorization, ...headers } = headersOf(security.headers ?? {});
  const access = accessOf(new URL(server), security, authorization as string | undefined);
  // nock 15 cannot be asked beforehand, so it gets the connection itself. Other code that takes a socket is refused.
  const endpoint = { ...access.endpoint, isOpenToMocks: hasSocketMocks() };
  return clientFromAccess({ ...access, endpoint, impersonation: headers }, {});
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
