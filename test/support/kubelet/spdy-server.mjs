// The server's side of SPDY/3.1, written apart from keelson's client. It does not read a stream's headers.
import { Duplex } from 'node:stream';
import { constants, deflateRawSync } from 'node:zlib';

const [SYN_STREAM, SYN_REPLY, RESET, PING] = [1, 2, 3, 6];
const FIN = 1;
const NO_HEADERS = deflateRawSync(Buffer.alloc(4), { finishFlush: constants.Z_SYNC_FLUSH });

function head(word, flags, length) {
  const bytes = Buffer.alloc(8);
  bytes.writeUInt32BE(word);
  bytes.writeUInt32BE(flags * 2 ** 24 + length, 4);
  return bytes;
}

/** Grants the upgrade, and calls back with a Duplex for each stream that the client opens. */
export function acceptSpdy(socket, protocol, onStream) {
  const headers = ['Connection: Upgrade', 'Upgrade: SPDY/3.1', `X-Stream-Protocol-Version: ${protocol}`];
  socket.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join('\r\n')}\r\n\r\n`);
  const streams = new Map();
  const control = (type, payload) =>
    socket.write(Buffer.concat([head(0x8003_0000 + type, 0, payload.length), payload]));
  const open = (id, idBytes) => {
    control(SYN_REPLY, Buffer.concat([idBytes, Buffer.from(id === 1 ? [0x78, 0x9c] : []), NO_HEADERS]));
    const stream = new Duplex({
      highWaterMark: 256 * 1024,
      read: () => socket.resume(),
      write: (bytes, _, done) => socket.write(Buffer.concat([head(id, 0, bytes.length), bytes]), () => done()),
      final: (done) => socket.write(head(id, FIN, 0), () => done()),
      destroy: (_, done) => (streams.delete(id), socket.resume(), done()),
    });
    streams.set(id, stream);
    onStream(stream);
  };
  const onFrame = (word, flags, payload) => {
    if (word < 2 ** 31) {
      if (payload.length > 0 && streams.get(word)?.push(payload) === false) socket.pause();
      if (flags & FIN) streams.get(word)?.push(null);
    } else if ((word & 0xffff) === SYN_STREAM) open(payload.readUInt32BE(), payload.subarray(0, 4));
    else if ((word & 0xffff) === RESET) streams.get(payload.readUInt32BE())?.destroy();
    else if ((word & 0xffff) === PING) control(PING, payload);
  };

  let [chunks, length, needed] = [[], 0, 8];
  socket.on('data', (chunk) => {
    chunks.push(chunk);
    if ((length += chunk.length) < needed) return;
    let bytes = Buffer.concat(chunks);
    while (bytes.length >= (needed = 8 + (bytes.length < 8 ? 0 : bytes.readUIntBE(5, 3)))) {
      onFrame(bytes.readUInt32BE(), bytes[4], bytes.subarray(8, needed));
      bytes = bytes.subarray(needed);
    }
    [chunks, length] = [[bytes], bytes.length];
  });
  socket.once('end', () => socket.end()).once('close', () => streams.forEach((stream) => stream.destroy()));
}
