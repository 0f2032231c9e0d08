import type { HttpRequest, HttpResponse } from './contract.js';
import { dial, type Line } from './dial.js';
import type { LinkTerms } from './link.js';

/** Sends a request for an upgrade, on a connection of its own, which lasts no longer than the request's signal. */
export async function upgrade(line: Line, request: HttpRequest, explain: LinkTerms['explain']): Promise<HttpResponse> {
  const { signal } = request;
  const ask =
    request.upgrade!.streams === undefined
      ? (await import('./web-socket.js')).upgradeToWebSocket
      : (await import('./spdy.js')).upgradeToSpdy;
  const socket = (await dial(line, ['http/1.1'], signal)).ref();
  try {
    const headers = { ...request.headers, host: line.endpoint.server.host };
    const response = await ask(socket, { ...request, headers }, { signal, explain });
    if (response.link === undefined) response.body.once('close', () => socket.destroy());
    return response;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
