// The configuration of a program that runs in a Pod, like client-go's `rest.InClusterConfig`.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

import { ConfigError } from '../core/errors.js';
import { Entry } from './kubeconfig/entry.js';

export const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export function isInPod(): boolean {
  const { KUBERNETES_SERVICE_HOST, KUBERNETES_SERVICE_PORT } = process.env;
  return Boolean(KUBERNETES_SERVICE_HOST && KUBERNETES_SERVICE_PORT) && existsSync(join(SERVICE_ACCOUNT, 'token'));
}

/**
 * The API server's address and the service account's files, which the kubelet gives a Pod, as the entries of a
 * kubeconfig.
 */
export function inClusterContext(directory: string = SERVICE_ACCOUNT): {
  cluster: Entry;
  user: () => Entry;
  namespace: string | undefined;
} {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, POD_NAMESPACE } = process.env;
  if (!host || !port) {
    throw new ConfigError('this is not a Pod: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not both set');
  }
  const [ca, tokenFile] = ['ca.crt', 'token'].map((name) => resolve(directory, name));
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const fields = { server, 'certificate-authority': ca!, tokenFile: tokenFile! };
  const entry = new Entry(fields, { file: '' }, "the Pod's service account");
  return { cluster: entry, user: () => entry, namespace: POD_NAMESPACE || podNamespace(directory) };
}

export function podNamespace(directory: string): string | undefined {
  const file = join(directory, 'namespace');
  return (existsSync(file) && readFileSync(file, 'utf8').trim()) || undefined;
}
