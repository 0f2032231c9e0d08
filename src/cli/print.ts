import { fstatSync, writeSync } from 'node:fs';
import type { Readable } from 'node:stream';

import { codeOf, isApiError, type KeelsonError, oneLine } from '../core/errors.js';

export function print(text: string): void {
  write(process.stdout, text);
}

/** For a command's only output. A file or pipe is written to directly, which spares setting up a stream and queueing. */
export function printAll(texts: readonly string[]): void {
  let isDirect = !fstatSync(1).isCharacterDevice();
  for (const text of texts) {
    let bytes = Buffer.from(text);
    try {
      while (isDirect && bytes.length > 0) bytes = bytes.subarray(writeSync(1, bytes));
    } catch {
      // The stream waits for a full pipe that does not block, and reports any other failure.
      isDirect = false;
    }
    if (bytes.length > 0) write(process.stdout, bytes);
  }
}

/** Passes on a stream, no faster than it is taken. It gives `false`, and destroys the stream, if the reader has left. */
export function printStream(source: Readable, stream: NodeJS.WriteStream): Promise<boolean> {
  return new Promise((resolve, reject) => {
    reportFailuresOf(stream).once('error', () => (resolve(false), source.destroy()));
    source
      .once('end', () => resolve(true))
      .once('error', reject)
      .pipe(stream, { end: false });
  });
}

/** Waits until all that was printed has been taken. It gives `false` if the reader has left. */
export function outputDrained(): Promise<boolean> {
  return new Promise((resolve) =>
    reportFailuresOf(process.stdout).write('', (error) => resolve(!error && !hasReaderLeft)),
  );
}

/** A line for the user that is no part of the output. */
export function printNote(message: string): void {
  write(process.stderr, `${message}\n`);
}

/** Passes on what another program, or the parser of flags, wrote for standard error. */
export function printRaw(text: string): void {
  write(process.stderr, text);
}

const ERASE_LINE = '\r\x1b[K';
let isProgressShown = false;
let hasReaderLeft = false;

/** Keeps one line at the foot of a terminal, until something is printed or the text is empty. Elsewhere it is silent. */
export function showProgress(text: string): void {
  if (!process.stderr.isTTY || process.env['TERM'] === 'dumb' || (text === '' && !isProgressShown)) return;
  // A line that wraps cannot be erased.
  process.stderr.write(ERASE_LINE + oneLine(text).slice(0, (process.stderr.columns || 80) - 1));
  isProgressShown = text !== '';
}

export function printWarning(message: string): void {
  write(process.stderr, `warning: ${oneLine(message)}\n`);
}

/** It also makes the command exit with 1. */
export function printError(message: string): void {
  write(process.stderr, `error: ${oneLine(message)}\n`);
  process.exitCode = 1;
}

/** The same for an error, with the server's reason, since scripts look for words such as `(NotFound)`. */
export function printFailure(error: KeelsonError, message: string = error.message): void {
  printError(isApiError(error) && !message.endsWith(error.reason) ? `${message} (${error.reason})` : message);
}

export function hasPrintedError(): boolean {
  return process.exitCode !== undefined;
}

/** A reader such as `head` may leave early. That is no error, and an apply must still finish. */
function write(stream: NodeJS.WriteStream, text: string | Uint8Array): void {
  reportFailuresOf(stream);
  if (isProgressShown) showProgress('');
  stream.write(text);
}

function reportFailuresOf(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  return stream.listeners('error').includes(reportFailure) ? stream : stream.on('error', reportFailure);
}

function reportFailure(this: NodeJS.WriteStream, error: Error): void {
  hasReaderLeft ||= this === process.stdout;
  if (codeOf(error) !== 'EPIPE' && process.exitCode !== 1) printError(`cannot write the output: ${error.message}`);
}
