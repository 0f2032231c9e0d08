import { KeelsonError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';

/** Names a Lease, and sets its times. The defaults are client-go's. */
export interface LeaseOptions {
  name: string;
  /** By default the client's. */
  namespace?: string | undefined;
  /** The holder's name in the Lease. By default the host's name and a random id. */
  identity?: string | undefined;
  /** How long others wait, after the last renewal that they saw, before they take over. By default 15,000. */
  leaseDurationMs?: number | undefined;
  /** How long the holder goes on without a renewal. By default 10,000. The rest of the term is its time to stop. */
  renewDeadlineMs?: number | undefined;
  /** How often the holder renews, and the others look. By default 2,000. */
  retryPeriodMs?: number | undefined;
}

export type LeaseTerms = { [Name in keyof LeaseOptions]-?: Exclude<LeaseOptions[Name], undefined> };

const NAMES = ['name', 'namespace', 'identity', 'leaseDurationMs', 'renewDeadlineMs', 'retryPeriodMs'];
/** A Lease holds its duration as 32 bits of seconds. */
const LONGEST_TERM_MS = (2 ** 31 - 1) * 1000;

/** Checks the options and fills in the defaults. `others` names further options that `call` accepts. */
export function leaseTerms(call: string, options: LeaseOptions, fallback: string, others: string[] = []): LeaseTerms {
  checkOptions(call, options, [...NAMES, ...others]);
  const {
    name,
    namespace = fallback,
    identity = `${process.getBuiltinModule('node:os').hostname()}_${crypto.randomUUID()}`,
    leaseDurationMs = 15_000,
    renewDeadlineMs = 10_000,
    retryPeriodMs = 2000,
  } = options;
  if (typeof name !== 'string' || name === '') throw new KeelsonError(`${call} needs the name of a Lease`);
  if (typeof identity !== 'string' || identity === '') throw new KeelsonError('identity must be text, and not empty');
  if (leaseDurationMs > LONGEST_TERM_MS) throw new KeelsonError('leaseDurationMs is longer than a Lease can hold');
  if (!(leaseDurationMs > renewDeadlineMs && renewDeadlineMs > 1.2 * retryPeriodMs && retryPeriodMs > 0)) {
    throw new KeelsonError(
      'a Lease needs leaseDurationMs > renewDeadlineMs > 1.2 × retryPeriodMs > 0, ' +
        `but they are ${leaseDurationMs}, ${renewDeadlineMs} and ${retryPeriodMs}`,
    );
  }
  return { name, namespace, identity, leaseDurationMs, renewDeadlineMs, retryPeriodMs };
}
