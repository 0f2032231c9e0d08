import { once } from 'node:events';
import { type AddressInfo, createServer, isIP, type Server, type Socket } from 'node:net';

import { codeOf, KeelsonError, NetworkError } from '../../core/errors.js';
import { describeFileError } from '../../core/system-error.js';

const LOOPBACKS = ['127.0.0.1', '::1'];
/** How many ports to try, when the system picks one and it turns out to be taken at another of the addresses. */
const MAX_TRIES = 10;

export function checkAddresses(addresses: readonly unknown[]): void {
  const bad = addresses.findIndex(
    (address) => address !== 'localhost' && (typeof address !== 'string' || isIP(address) === 0),
  );
  if (bad >= 0) throw new KeelsonError(`${JSON.stringify(addresses[bad])} is neither an IP address nor localhost`);
  if (addresses.length === 0) throw new KeelsonError('there is no address to listen on');
}

export function addressOf(server: Server): AddressInfo {
  return server.address() as AddressInfo;
}

/**
 * Listens on the same port at every address, or fails and listens at none. `localhost` means whichever of 127.0.0.1 and
 * ::1 the machine has.
 */
export async function listenOnAll(
  addresses: readonly string[],
  port: number,
  onConnection: (socket: Socket) => void,
  triesLeft: number = MAX_TRIES,
): Promise<Server[]> {
  const servers: Server[] = [];
  const hosts = [...new Set(addresses.flatMap((address) => (address === 'localhost' ? LOOPBACKS : address)))];
  for (const host of hosts) {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, onConnection);
    const wanted = servers[0] === undefined ? port : addressOf(servers[0]).port;
    try {
      await once(server.listen({ host, port: wanted, ipv6Only: true }), 'listening');
      servers.push(server);
    } catch (cause) {
      const isAbsent = codeOf(cause) === 'EADDRNOTAVAIL' || codeOf(cause) === 'EAFNOSUPPORT';
      if (isAbsent && !addresses.includes(host) && (servers.length > 0 || host !== hosts.at(-1))) continue;
      for (const each of servers) each.close();
      if (wanted !== port && triesLeft > 1) return listenOnAll(addresses, port, onConnection, triesLeft - 1);
      throw new NetworkError(`cannot listen on port ${wanted} of ${host}: ${describeFileError(cause)}`, { cause });
    }
  }
  return servers;
}
