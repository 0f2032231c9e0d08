import type { Client } from '../client/client.js';
import { createClient } from '../client/create-client.js';
import { printWarning } from './print.js';

/** The flags that may come before or after any verb. */
export interface ConnectionFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
}

/** Runs `work` with a client that prints each of the server's warnings once. An empty flag counts as not given. */
export async function withClient(flags: ConnectionFlags, work: (kube: Client) => Promise<void>): Promise<void> {
  const warned = new Set<string>();
  const kube = createClient({
    kubeconfig: flags.kubeconfig || undefined,
    context: flags.context || undefined,
    namespace: flags.namespace || undefined,
    onWarning(message) {
      if (!warned.has(message)) printWarning(message);
      warned.add(message);
    },
  });
  try {
    await work(kube);
  } finally {
    kube.close();
  }
}
