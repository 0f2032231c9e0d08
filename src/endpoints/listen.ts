// How the endpoints and the webhook server take their port.
import type { AddressInfo, Server } from 'node:net';

import { ConfigError, KeelsonError, messageOf } from '../core/errors.js';

interface ListenOptions {
  port: number;
  host?: string | undefined;
  onListening?: ((address: { host: string; port: number }) => void) | undefined;
}

/**
 * Resolves when the server listens: by default on every address inside a Pod, and on loopback elsewhere. `name` is the
 * server's in messages, and `onError` takes its later errors.
 */
export async function listen(
  name: string,
  server: Server,
  options: ListenOptions,
  onError: (error: Error) => void,
): Promise<void> {
  const { port, host = process.env['KUBERNETES_SERVICE_HOST'] ? undefined : '127.0.0.1' } = options;
  if (!Number.isInteger(port) || port < 0 || port > 65_535) throw new KeelsonError(`${name} needs a port number`);
  await new Promise<void>((resolve, reject) => {
    server.on('error', (cause) => {
      if (server.listening) onError(cause);
      else reject(new ConfigError(`cannot serve the ${name}: ${messageOf(cause)}`, { cause }));
    });
    server.listen({ port, host }, resolve);
  });
  try {
    const address = server.address() as AddressInfo;
    options.onListening?.({ host: address.address, port: address.port });
  } catch (error) {
    server.close();
    throw error;
  }
}
