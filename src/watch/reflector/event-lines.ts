import { KeelsonError } from '../../core/errors.js';
import { MAX_EVENT_BYTES } from '../../core/limits.js';

const NEWLINE = 0x0a;

/** Cuts a watch's bytes into its events, one on each line. A chunk may end anywhere, even inside a character. */
export class EventLines {
  #pending: Uint8Array[] = [];
  #pendingBytes = 0;

  /** The lines that this chunk completes. An event that is cut short is left for the next watch to send whole. */
  *completedBy(chunk: Uint8Array): Generator<string, void> {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    for (let start = 0; start < bytes.length;) {
      const newline = bytes.indexOf(NEWLINE, start);
      const end = newline < 0 ? bytes.length : newline;
      this.#pendingBytes += end - start;
      if (this.#pendingBytes > MAX_EVENT_BYTES) {
        throw new KeelsonError(`a watch event is larger than the limit of ${MAX_EVENT_BYTES / 1024 / 1024} MiB`);
      }
      if (newline < 0) return void this.#pending.push(bytes.subarray(start));

      const line =
        this.#pending.length === 0
          ? bytes.toString('utf8', start, end)
          : Buffer.concat([...this.#pending, bytes.subarray(start, end)]).toString();
      this.#pending = [];
      this.#pendingBytes = 0;
      start = end + 1;
      if (line !== '') yield line;
    }
  }
}
