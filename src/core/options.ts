import { KeelsonError } from './errors.js';
import { didYouMean } from './suggest.js';

/** The values of `dryRun` that every write takes. `'server'` means the same as `true`. */
export const DRY_RUN_CHOICES: readonly unknown[] = [true, false, 'server'];

/**
 * Throws for an unknown option, so that a JavaScript caller's misspelling is not ignored. It also checks the values of
 * `signal`, of durations (`…Ms`), of callbacks (`on…`), and of each option that `choices` lists.
 */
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

/** Refuses 0 for these durations. A caller may mean "no limit" by 0, but the call would time out at once. */
export function checkAboveZero(options: object, names: readonly string[]): void {
  const name = names.find((each) => (options as Record<string, unknown>)[each] === 0);
  if (name !== undefined) throw new KeelsonError(`${name} must be a number above 0, or Infinity for no limit`);
}

/** Recognises a signal by its shape, since `instanceof` fails for one from another realm, such as a Jest sandbox. */
function isSignal(value: AbortSignal | null): boolean {
  return typeof value?.aborted === 'boolean' && typeof value.throwIfAborted === 'function';
}
