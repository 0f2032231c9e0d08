import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';

import type { Headers } from '../contract.js';
import { addressOf } from './address.js';

export function proxyHeaders({ username, password }: URL): Headers {
  if (username === '' && password === '') return {};
  return { 'proxy-authorization': `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}` };
}

/**
 * Asks the proxy at the other end of `socket` for a tunnel to the server, by SOCKS5 or HTTP CONNECT. The proxy resolves
 * the server's name.
 */
export async function tunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const destination = addressOf(server);
  if (proxy.protocol.startsWith('socks')) {
    const { SocksClient } = await import('socks');
    const user = { userId: unescape(proxy.username), password: unescape(proxy.password) };
    const request = { command: 'connect', destination, existing_socket: socket } as const;
    await SocksClient.createConnection({ ...request, proxy: { ...addressOf(proxy), type: 5, ...user } }).catch(
      // The error of `socks` holds its options, including the password, so only the message is kept.
      ({ message }: Error) => Promise.reject(new Error(message)),
    );
    return;
  }
  const { sendOver } = await import('../http/http1-request.js');
  const path = `${server.hostname}:${destination.port}`;
  const headers = { host: path, ...proxyHeaders(proxy) };
  const { statusCode, statusMessage } = (await sendOver(socket, proxy, { method: 'CONNECT', path, headers })).message;
  if (statusCode !== 200) throw new Error(`it answered ${statusCode} ${statusMessage}`);
}
