import { KeelsonError } from './errors.js';
import { didYouMean } from './suggest.js';

/** A caller with no compiler who misspells an option, or brings one from another client, must not have it ignored. */
export function checkOptions(
  call: string,
  options: unknown,
  known: readonly string[],
  choices: Record<string, readonly unknown[]> = { dryRun: [true, false] },
): void {
  if (typeof options !== 'object' || options === null) throw new KeelsonError(`${call} needs an object of options`);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!known.includes(name)) throw new KeelsonError(`${call} has no option "${name}"${didYouMean(name, known)}`);
    if (choices[name]?.includes(value) === false) {
      throw new KeelsonError(`${name} must be ${choices[name].map((each) => JSON.stringify(each)).join(' or ')}`);
    }
  }
}
