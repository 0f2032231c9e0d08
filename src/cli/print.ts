import { codeOf, oneLine } from '../core/errors.js';

export function print(text: string): void {
  write(process.stdout, text);
}

export function printWarning(message: string): void {
  write(process.stderr, `warning: ${oneLine(message)}\n`);
}

/** It also makes the command exit with 1. */
export function printError(message: string): void {
  write(process.stderr, `error: ${oneLine(message)}\n`);
  process.exitCode = 1;
}

/** A reader such as `head` may leave early. That is no error, and an apply must still finish. */
function write(stream: NodeJS.WriteStream, text: string): void {
  if (!stream.listeners('error').includes(reportFailure)) stream.on('error', reportFailure);
  stream.write(text);
}

function reportFailure(error: Error): void {
  if (codeOf(error) !== 'EPIPE' && process.exitCode !== 1) printError(`cannot write the output: ${error.message}`);
}
