import { KeelsonError } from '../core/errors.js';
import { hasCondition, hasValue } from '../operations/wait-tests.js';
import { waitForEach, type WaitForEachOptions, type WaitOutcome } from '../watch/wait/wait-for-each.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { type OutputFlags, Printer } from './output.js';
import { printError, printFailure } from './print.js';
import { parseSelection, type SelectFlags } from './select.js';

interface WaitFlags extends ConnectionFlags, SelectFlags, OutputFlags {
  for: string;
  timeout: number;
}

/** The value follows the first = that is no part of a comparison. */
const JSON_PATH_GOAL = /^jsonpath=(.*?)(?:(?<![=!<>])=(?!=)(.*))?$/s;

export async function runWait(words: string[], flags: WaitFlags): Promise<void> {
  const goal = parseGoal(flags.for);
  const printer = new Printer(flags);
  // To this verb of kubectl's, a folder always includes the folders inside it.
  const recursive = flags.recursive ?? flags.filename !== undefined;
  const select = await parseSelection('wait', words, { ...flags, recursive }, { needsChoice: true });
  await withClient(flags, async (kube) => {
    await waitForEach(kube, await select(kube), {
      until: goal,
      labelSelector: flags.selector,
      fieldSelector: flags.fieldSelector,
      allNamespaces: flags.allNamespaces,
      timeoutMs: flags.timeout,
      onOutcome: (outcome) => printOutcome(outcome, printer, flags.for),
    });
  });
}

function parseGoal(text: string): WaitForEachOptions['until'] {
  if (/^delete$/i.test(text)) return 'deleted';
  if (/^create$/i.test(text)) return () => true;
  const [, type, status] = /^condition=([^=]+)(?:=(.*))?$/is.exec(text) ?? [];
  if (type !== undefined) return hasCondition(type, status);
  const [, path, value] = JSON_PATH_GOAL.exec(text) ?? [];
  if (path === undefined)
    throw new KeelsonError('--for takes create, delete, condition=TYPE[=STATUS] or jsonpath=PATH[=VALUE]');
  if (value === '') throw new KeelsonError('--for=jsonpath needs a value after the "="');
  return hasValue(path, value?.replace(/^['"]+|['"]+$/g, ''));
}

function printOutcome(outcome: WaitOutcome, printer: Printer, goalFlag: string): void {
  if (outcome.type === 'met') return printer.object(outcome.object, 'condition met');
  if (outcome.type === 'failed') return printFailure(outcome.error);
  // The value that a JSONPath should find is left out, since it may be a Secret's.
  const goal = goalFlag.replace(JSON_PATH_GOAL, 'jsonpath=$1');
  printError(`timed out waiting for ${goal} on ${outcome.subject}${outcome.reason ? `: ${outcome.reason}` : ''}`);
}
