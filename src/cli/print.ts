import { oneLine } from '../core/errors.js';

export function print(text: string): void {
  process.stdout.write(text);
}

export function printWarning(message: string): void {
  process.stderr.write(`warning: ${oneLine(message)}\n`);
}

/** It also makes the command exit with 1. */
export function printError(message: string): void {
  process.stderr.write(`error: ${oneLine(message)}\n`);
  process.exitCode = 1;
}
