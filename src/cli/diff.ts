import { styleText } from 'node:util';

import { checkRunOptions } from '../apply/check-options.js';
import { diff } from '../apply/diff/diff.js';
import { type Change, isApplyError } from '../apply/outcome.js';
import type { Client } from '../client/client.js';
import { isKeelsonError } from '../core/errors.js';
import { withClient } from './connect.js';
import { runExternalDiff } from './external-diff.js';
import { readInput } from './input.js';
import { print, printFailure, showProgress } from './print.js';
import { reportingFailures } from './report-run.js';
import { flagFor, type MergeFlags, mergeOptionsOf } from './run-flags.js';

type DiffFlags = MergeFlags & { showManagedFields?: boolean };

/** As with kubectl, 1 means a difference, so an error is 2. */
export async function runDiff(flags: DiffFlags): Promise<void> {
  const status = await printChanges(flags).catch((error: unknown) => {
    if (!isKeelsonError(error)) throw error;
    printFailure(error);
  });
  process.exitCode = status === undefined || process.exitCode === 1 ? 2 : status;
}

async function printChanges(flags: DiffFlags): Promise<number | undefined> {
  // kubectl's diff has no --all, and takes the lack of a selector for it.
  const prunesAll = !flags.selector && !flags.applyset;
  const options = { ...mergeOptionsOf(flags, prunesAll), showManagedFields: flags.showManagedFields };
  checkRunOptions('diff', options, flagFor);
  const manifests = await readInput('diff', flags);
  const printing = async (kube: Client): Promise<number> => {
    const changes = await diff(kube, manifests, options).catch(async (error: unknown) => {
      if (isApplyError(error)) await show(error.changes);
      throw error;
    });
    return show(changes);
  };
  return withClient(flags, (kube) => reportingFailures(printing(kube)));
}

async function show(changes: readonly Change[]): Promise<number> {
  showProgress('');
  const program = process.env['KUBECTL_EXTERNAL_DIFF']?.trim();
  if (program) return runExternalDiff(program, changes);
  const hasColours = process.stdout.isTTY && process.stdout.hasColors();
  for (const { text } of changes) print(hasColours ? coloured(text) : text);
  return changes.length > 0 ? 1 : 0;
}

const HEADER_LINES = 3;
const COLOURS = new Map<string | undefined, 'red' | 'green' | 'cyan'>([
  ['-', 'red'],
  ['+', 'green'],
  ['@', 'cyan'],
]);

function coloured(text: string): string {
  const lines = text.split('\n').map((line, index) => {
    const style = index < HEADER_LINES ? 'bold' : COLOURS.get(line[0]);
    return style === undefined ? line : styleText(style, line);
  });
  return lines.join('\n');
}
