import { isKeelsonError } from '../core/errors.js';
import { VERSION } from '../core/version.js';
import { print, printError } from './print.js';

/** Runs one command line. It sets the exit code and lets the process end by itself, so that all output is written. */
export async function main(args: string[]): Promise<void> {
  const [verb, folder = '.', ...others] = args;
  try {
    // Only in first place, since `edit add patch` has a --version of its own.
    if (verb === '--version') print(`${VERSION}\n`);
    // With no flags there is nothing to parse, and loading the parser takes longer than a small build.
    else if (verb === 'build' && others.length === 0 && !folder.startsWith('-'))
      await (await import('./build.js')).runBuild(folder, {});
    else await (await import('./program.js')).runProgram(args);
  } catch (error) {
    if (!isKeelsonError(error)) throw error;
    printError(error.message);
  }
}
