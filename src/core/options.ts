import { KeelsonError } from './errors.js';
import { didYouMean } from './suggest.js';

/** The values of `dryRun` that every write takes. `'server'` means the same as `true`. */
export const DRY_RUN_CHOICES: readonly unknown[] = [true, false, 'server'];

/** A caller with no compiler who misspells an option, or brings one from another client, must not have it ignored. */
export function checkOptions(
  call: string,
  options: unknown,
  known: readonly string[],
  choices: Record<string, readonly unknown[]> = { dryRun: DRY_RUN_CHOICES },
): void {
  if (typeof options !== 'object' || options === null) throw new KeelsonError(`${call} needs an object of options`);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!known.includes(name)) throw new KeelsonError(`${call} has no option "${name}"${didYouMean(name, known)}`);
    if (name === 'signal' && !isSignal(value as AbortSignal | null))
      throw new KeelsonError('signal must be an AbortSignal');
    if (name.endsWith('Ms') && !(typeof value === 'number' && value >= 0)) {
      throw new KeelsonError(`${name} must be a number of milliseconds, or Infinity for no limit`);
    }
    if (/^on[A-Z]/.test(name) && typeof value !== 'function') throw new KeelsonError(`${name} must be a function`);
    if (choices[name]?.includes(value) === false) {
      throw new KeelsonError(`${name} must be ${choices[name].map((each) => JSON.stringify(each)).join(' or ')}`);
    }
  }
}

/** For the times of which 0 would be taken for "no limit", and would in fact end everything at once. */
export function checkAboveZero(options: object, names: readonly string[]): void {
  const name = names.find((each) => (options as Record<string, unknown>)[each] === 0);
  if (name !== undefined) throw new KeelsonError(`${name} must be a number above 0, or Infinity for no limit`);
}

/** By its shape, since it may come from another realm. */
function isSignal(value: AbortSignal | null): boolean {
  return typeof value?.aborted === 'boolean' && typeof value.throwIfAborted === 'function';
}
