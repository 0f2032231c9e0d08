// The kubelet's side of a WebSocket or SPDY upgrade, as streams by name.
import { Duplex } from 'node:stream';

import { WebSocketServer } from 'ws';

import { acceptSpdy } from './spdy-server.mjs';

export const [V4, V5, SPDY] = ['v4.channel.k8s.io', 'v5.channel.k8s.io', 'SPDY/3.1'];

export function refuse(socket, code, text) {
  socket.end(`HTTP/1.1 ${code} Refused\r\nContent-Type: text/plain\r\nContent-Length: ${text.length}\r\n\r\n${text}`);
  socket.resume();
}

/** The protocol that a request asks for, among those on offer. */
export function wayOf({ headers }, offered) {
  const asked = headers.upgrade === SPDY ? [SPDY] : (headers['sec-websocket-protocol'] ?? '').split(/, */);
  return asked.find((way) => offered.includes(way));
}

/** `names` are in the order of a WebSocket's channels. */
export function acceptWebSocket(request, socket, protocol, names, onOpen) {
  const server = new WebSocketServer({ noServer: true, handleProtocols: () => protocol, clientTracking: false });
  server.handleUpgrade(request, socket, Buffer.alloc(0), (webSocket) => {
    const streams = names.map(
      (_, channel) =>
        new Duplex({
          highWaterMark: 256 * 1024,
          read: () => webSocket.resume(),
          write: (bytes, __, done) => webSocket.send(Buffer.concat([Buffer.of(channel), bytes]), () => done()),
          destroy: (__, done) => (webSocket.resume(), done()),
        }),
    );
    webSocket.on('error', () => {});
    webSocket.on('message', (message) => {
      const stream = streams[message[0]];
      if (message[0] === 255 && protocol === V5) streams[message[1]].push(null);
      else if (stream?.destroyed === false && !stream.push(message.subarray(1))) webSocket.pause();
    });
    onOpen({
      ...Object.fromEntries(names.map((name, index) => [name, streams[index]])),
      close: () => webSocket.close(1000),
    });
  });
}

/** Calls back for each set of streams, which the client opens in the order of `names`. */
export function acceptStreams(socket, protocol, names, onOpen) {
  let streams = {};
  acceptSpdy(socket, protocol, (stream) => {
    streams[names[Object.keys(streams).length]] = stream;
    if (Object.keys(streams).length < names.length) return;
    const set = streams;
    streams = {};
    onOpen({ ...set, close: () => Object.values(set).forEach((each) => each.end(() => each.destroy())) });
  });
}
