import { KeelsonError } from '../core/errors.js';
import { MAX_EVENT_BYTES } from '../core/limits.js';

const NEWLINE = 0x0a;

/**
 * Cuts a watch's bytes into its events, one on each line. A chunk may end anywhere, even inside a character.
 * What follows the last line break is an event that was cut short, and is left for the next watch to send whole.
 */
export async function* eventLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string, void> {
  let pending: Uint8Array[] = [];
  let pendingBytes = 0;
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      pending.push(chunk.subarray(start, end));
      pendingBytes += end - start;
      start = end + 1;
      if (pendingBytes > MAX_EVENT_BYTES) {
        throw new KeelsonError(`a watch event is larger than the limit of ${MAX_EVENT_BYTES / 1024 / 1024} MiB`);
      }
      if (newline < 0) break;
      if (pendingBytes > 0) yield Buffer.concat(pending, pendingBytes).toString();
      pending = [];
      pendingBytes = 0;
    }
  }
}
