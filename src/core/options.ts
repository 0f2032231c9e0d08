import { KeelsonError } from './errors.js';
import { didYouMean } from './suggest.js';

/** A caller with no compiler who misspells an option, or brings one from another client, must not have it ignored. */
export function checkOptions(call: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null) throw new KeelsonError(`${call} needs an object of options`);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!known.includes(name)) throw new KeelsonError(`${call} has no option "${name}"${didYouMean(name, known)}`);
    if (name === 'dryRun' && typeof value !== 'boolean') throw new KeelsonError('dryRun must be true or false');
  }
}
