// --dry-run and --validate, for the verbs that write.
import { Option } from 'commander';

import type { DryRun } from '../../apply/options.js';
import type { WriteOptions } from '../../client/options.js';
import { oneOf } from './values.js';

export interface DryRunFlags {
  dryRun?: 'none' | 'client' | 'server';
}

export interface ValidateFlags {
  validate: keyof typeof VALIDATIONS;
}

const VALIDATIONS = { strict: 'Strict', warn: 'Warn', ignore: 'Ignore' } as const;

export const dryRun = (): Option =>
  new Option('--dry-run [where]', 'store nothing; "server" has the server check each write, and "client" sends none')
    .preset('client')
    .argParser(oneOf(['none', 'client', 'server'], { true: 'client', false: 'none' }));

export const validate = (usual: string = 'strict'): Option =>
  new Option('--validate [level]', 'what an unknown field does: strict, warn or ignore')
    .default(usual)
    .preset('strict')
    .argParser(oneOf(['strict', 'warn', 'ignore'], { true: 'strict', false: 'ignore' }));

export function validationOf({ validate }: ValidateFlags): WriteOptions['fieldValidation'] {
  return VALIDATIONS[validate];
}

export function dryRunOf({ dryRun = 'none' }: DryRunFlags): DryRun {
  return dryRun !== 'none' && dryRun;
}

/** What kubectl appends to a line such as `pod/web created` in a dry run. */
export function dryRunSuffix({ dryRun = 'none' }: DryRunFlags): string {
  return { none: '', client: ' (dry run)', server: ' (server dry run)' }[dryRun];
}
