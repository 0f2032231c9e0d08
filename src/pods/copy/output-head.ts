import type { Readable } from 'node:stream';

export interface OutputHead {
  text: string;
  /** False if `text` was cut short. */
  isWhole: boolean;
  hasEndMarker: boolean;
}

const MAX_HEAD_LENGTH = 4096;

/**
 * Reads a command's output until it closes or ends with `endMarker`, and returns the first few kilobytes. It never
 * rejects, since the session's `exitCode` reports any failure.
 */
export function headOf(output: Readable, endMarker?: string): Promise<OutputHead> {
  let [text, tail] = ['', ''];
  return new Promise((resolve) => {
    const finish = (hasEndMarker: boolean): void => {
      const head = text.replace(endMarker ?? '', '').slice(0, MAX_HEAD_LENGTH);
      resolve({ text: head, isWhole: text.length <= MAX_HEAD_LENGTH, hasEndMarker });
    };
    output.setEncoding('utf8').once('close', () => finish(false));
    output.on('data', (chunk: string) => {
      if (text.length <= MAX_HEAD_LENGTH) text += chunk;
      if (endMarker !== undefined && (tail = (tail + chunk).slice(-endMarker.length)) === endMarker) finish(true);
    });
  });
}
