import type { Readable, Writable } from 'node:stream';

/** A program may read its stream only after the command has ended, so backpressure is ignored up to this many bytes. */
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;

/**
 * Copies a source to a program's stream, and resolves when the source has closed. It calls `onGone` if the program's
 * stream closes first.
 */
export function pipeOutput(source: Readable, sink: Writable | null | undefined, onGone: () => void): Promise<void> {
  const resume = (): unknown => source.resume();
  sink?.on?.('drain', resume).once('close', onGone);
  if (sink?.destroyed === true) queueMicrotask(onGone);
  source.on('data', (bytes: Buffer) => {
    if (sink?.write(bytes) === false && sink.writableLength > MAX_UNREAD_BYTES) source.pause();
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
