import type { Readable, Writable } from 'node:stream';

/**
 * Writes all of a source to a program's stream, and resolves when the source has closed. It waits for room, except in a
 * stream that nothing reads yet: a program may read that only after the command has ended.
 */
export function pour(source: Readable, sink: Writable | null | undefined, onGone: () => void): Promise<void> {
  const resume = (): unknown => source.resume();
  sink?.on?.('drain', resume).once('close', onGone);
  source.on('data', (bytes: Buffer) => {
    if (sink?.write(bytes) === false && (sink as { readableFlowing?: unknown }).readableFlowing !== null)
      source.pause();
  });
  return new Promise((resolve) => {
    source.once('close', () => {
      sink?.off?.('drain', resume).off('close', onGone);
      resolve();
    });
  });
}

export function endOutput(sink: Writable | null | undefined): void {
  if (sink !== process.stdout && sink !== process.stderr && sink?.writableEnded !== true) sink?.end?.();
}
