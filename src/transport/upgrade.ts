import type { Socket } from 'node:net';

import { type Headers, headersWithLength, type HttpRequest, type HttpResponse, type Upgrade } from './contract.js';
import { dial, type Line } from './dial.js';
import { sendOver } from './http1-request.js';
import type { Link, LinkTerms } from './link.js';

/** One protocol's part in an upgrade. */
export interface Handshake {
  /** What the request says besides its own headers. */
  headers: Headers;
  /** Given the headers of the reply that granted the upgrade. It throws `UpgradeMismatch` if they are the wrong ones. */
  accept(granted: Headers, socket: Socket, terms: LinkTerms): Link;
}

/** Sends a request for an upgrade, on a connection of its own, which lasts no longer than the request's signal. */
export async function upgrade(line: Line, request: HttpRequest, explain: LinkTerms['explain']): Promise<HttpResponse> {
  const { server } = line.endpoint;
  const { signal } = request;
  const handshake = await handshakeFor(request.upgrade!);
  const socket = (await dial(line, ['http/1.1'], signal)).ref();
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
