import { dial, type DialOptions } from '../connection/dial.js';
import { headersWithLength, type HttpRequest, type HttpResponse, type Upgrade } from '../contract.js';
import { sendOver } from '../http/http1-request.js';
import type { Handshake } from './handshake.js';
import type { LinkOptions } from './link.js';

/**
 * Sends an upgrade request on a new HTTP/1.1 connection, which the request's signal closes. The response has a `link`
 * if the server granted the upgrade.
 */
export async function upgrade(
  dialOptions: DialOptions,
  request: HttpRequest,
  explain: LinkOptions['explain'],
): Promise<HttpResponse> {
  const { server } = dialOptions.endpoint;
  const { signal } = request;
  const handshake = await handshakeFor(request.upgrade!);
  const socket = (await dial(dialOptions, ['http/1.1'], signal)).ref();
  try {
    const headers = { ...headersWithLength(request), ...handshake.headers, host: server.host, connection: 'Upgrade' };
    const { message, isHandedOver } = await sendOver(socket, server, { ...request, headers });
    const response = { status: message.statusCode!, headers: message.headers, body: message };
    if (isHandedOver) return { ...response, link: handshake.accept(message.headers, socket, { signal, explain }) };
    message.once('close', () => socket.destroy());
    return response;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function handshakeFor({ protocol, streams }: Upgrade): Promise<Handshake> {
  if (streams === undefined) return (await import('./web-socket.js')).webSocketHandshake(protocol);
  return (await import('./spdy.js')).spdyHandshake(protocol, streams);
}
