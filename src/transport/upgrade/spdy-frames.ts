// Encodes and decodes the few SPDY/3.1 frames that Kubernetes uses.
import { constants, deflateRawSync } from 'node:zlib';

/** The type codes of control frames. Data frames have no type on the wire, so they are given the unused code 0. */
export const FrameType = { data: 0, synStream: 1, synReply: 2, reset: 3, ping: 6 } as const;
export const FIN = 1;

const HEAD_BYTES = 8;
const CONTROL_OF_VERSION_3 = 0x8003_0000;
const ZLIB_HEAD = Buffer.of(0x78, 0x9c);

export interface Frame {
  type: number;
  /** The stream's id, or in a PING frame the ping's. */
  id: number;
  flags: number;
  payload: Buffer;
}

export function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

export function dataHead(id: number, length: number, flags: number): Buffer {
  return Buffer.concat([uint32(id), uint32(flags * 2 ** 24 + length)]);
}

export function controlFrame(type: number, payload: Buffer): Buffer {
  return Buffer.concat([uint32(CONTROL_OF_VERSION_3 + type), uint32(payload.length), payload]);
}

/**
 * Encodes the frame that opens a stream. All header blocks of a connection form one zlib stream, so only stream 1 sends
 * the zlib header.
 */
export function synStream(id: number, headers: Record<string, string>): Buffer {
  const texts = Object.entries(headers).flat();
  const fields = texts.flatMap((text) => [uint32(Buffer.byteLength(text)), Buffer.from(text)]);
  const block = Buffer.concat([uint32(texts.length / 2), ...fields]);
  const packed = deflateRawSync(block, { finishFlush: constants.Z_SYNC_FLUSH });
  // The zeros say that the stream has no parent, and the highest priority.
  const parts = [uint32(id), Buffer.alloc(6), ...(id === 1 ? [ZLIB_HEAD] : []), packed];
  return controlFrame(FrameType.synStream, Buffer.concat(parts));
}

/**
 * Splits a connection's bytes into frames. A data frame is yielded in pieces as it arrives, and only the last piece has
 * its flags.
 */
export class FrameReader {
  #pending: Buffer = Buffer.alloc(0);
  #open: { id: number; flags: number; left: number } | undefined;

  *completedBy(chunk: Buffer): Generator<Frame, void> {
    let bytes = this.#pending.length === 0 ? chunk : Buffer.concat([this.#pending, chunk]);
    for (;;) {
      const open = this.#open;
      if (open !== undefined) {
        const payload = bytes.subarray(0, open.left);
        open.left -= payload.length;
        bytes = bytes.subarray(payload.length);
        yield { type: FrameType.data, id: open.id, flags: open.left === 0 ? open.flags : 0, payload };
        if (open.left > 0) break;
        this.#open = undefined;
      }
      if (bytes.length < HEAD_BYTES) break;
      const [word, flags, length] = [bytes.readUInt32BE(0), bytes[4]!, bytes.readUIntBE(5, 3)];
      const isData = word < 2 ** 31;
      if (!isData && bytes.length < HEAD_BYTES + length) break;
      const payload = bytes.subarray(HEAD_BYTES, HEAD_BYTES + (isData ? 0 : length));
      bytes = bytes.subarray(HEAD_BYTES + payload.length);
      if (isData) this.#open = { id: word, flags, left: length };
      else if (length >= 4) yield { type: word & 0xffff, id: payload.readUInt32BE(0), flags, payload };
    }
    this.#pending = bytes;
  }
}
