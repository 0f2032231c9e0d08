// What may stand between a client and the real API server. Each reaches only that server, whatever it is asked for.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer, request as httpsRequest } from 'node:https';
import { createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { connect } from 'node:tls';

import { selfSigned } from './certificates.js';
import { adminEntries } from './cluster.js';
import { listen, reply, splice } from './stand-in.js';

/** An HTTP proxy, over TLS if given a certificate. `asked` holds the target of each tunnel. */
export async function connectProxy({ login, certificate } = {}) {
  const asked = [];
  const server = certificate ? createHttpsServer(certificate) : createHttpServer();
  server.on('connect', ({ url, headers }, socket) => {
    asked.push(url);
    if (headers['proxy-authorization'] !== (login && `Basic ${btoa(login)}`)) {
      socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
      return;
    }
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    splice(socket);
  });
  return { ...(await listen(server)), asked };
}

/** A SOCKS5 proxy with a password (RFC 1928 and 1929), for a client that sends a host name and awaits each answer. */
export async function socksProxy({ login }) {
  const asked = [];
  const serve = async (socket) => {
    const next = async (answer) => {
      socket.write(Buffer.from(answer));
      return (await once(socket, 'data'))[0];
    };
    await next([]);
    const offer = await next([5, 2]);
    const given = `${offer.toString('utf8', 2, 2 + offer[1])}:${offer.toString('utf8', 3 + offer[1])}`;
    if (given !== login) return void socket.end(Buffer.of(1, 1));
    const request = await next([1, 0]);
    asked.push(`${request.toString('utf8', 5, 5 + request[4])}:${request.readUInt16BE(5 + request[4])}`);
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    splice(socket);
  };
  return { ...(await listen(createServer((socket) => void serve(socket)))), asked };
}

/**
 * An HTTP/1.1 front that passes on, as the administrator, each request that `admits` lets in. `cluster` is its entry
 * for a kubeconfig, and `seen` holds the requests, each with whether its reply `isOpen`. Of upgrades, it passes on
 * the kinds in `upgrades`, and hangs up on the others. `answers` may give a reply of its own, as `[status, body]`.
 */
export async function front({
  secure = true,
  prefix = '',
  admits = () => true,
  answers = (_request) => undefined,
  upgrades = [],
  entries = adminEntries(),
  address = '127.0.0.1',
  certifiedAddress = address,
} = {}) {
  const { cluster, user } = entries;
  const ca = readFileSync(cluster['certificate-authority']);
  const seen = [];
  const pass = (request, response) => {
    seen.push(Object.assign(request, { isOpen: true }));
    response.on('close', () => (request.isOpen = false));
    const { pathname, search } = new URL(request.url, 'http://front');
    if (!pathname.startsWith(prefix)) return void response.writeHead(404).end();
    if (!admits(request)) return void response.writeHead(401).end();
    const own = answers(request);
    if (own) return reply(response, ...own);
    const { host: _, ...headers } = { ...request.headers, authorization: `Bearer ${user.token}` };
    const url = cluster.server + pathname.slice(prefix.length) + search;
    const upstream = httpsRequest(url, { method: request.method, headers, ca }, (real) => {
      response.writeHead(real.statusCode, real.headers).flushHeaders();
      real.on('error', () => response.destroy()).pipe(response);
    });
    request.pipe(upstream.on('error', () => response.destroy()));
    response.on('close', () => response.writableEnded || upstream.destroy());
  };
  const certificate = await selfSigned('front', certifiedAddress);
  const listener = secure ? createHttpsServer(certificate, pass) : createHttpServer(pass);
  listener.on('upgrade', ({ method, url, headers }, socket) => {
    if (!upgrades.includes(headers.upgrade) || !url.startsWith(prefix)) return void socket.destroy();
    const lines = Object.entries({ ...headers, authorization: `Bearer ${user.token}` }).map((pair) => pair.join(': '));
    const upstream = connect({ host: '127.0.0.1', port: Number(new URL(cluster.server).port), ca });
    upstream.write([`${method} ${url.slice(prefix.length)} HTTP/1.1`, ...lines, '', ''].join('\r\n'));
    pipeline(socket, upstream, socket, () => {});
  });
  const listening = await listen(listener, address);
  const host = address.includes(':') ? `[${address}]` : address;
  const server = `${secure ? 'https' : 'http'}://${host}:${listening.port}${prefix}`;
  return {
    ...listening,
    listener,
    seen,
    cluster: { server, 'certificate-authority-data': secure ? btoa(certificate.cert) : '' },
  };
}
