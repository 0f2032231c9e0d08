import type { Client } from '../client/client.js';
import { KeelsonError } from '../core/errors.js';
import type { KubeObject } from '../core/object.js';
import { restartRollout } from '../operations/rollout.js';
import { followRollout } from '../watch/wait/follow-rollout.js';
import { changeEach, type ChangeFlags, type Changer, writeOptionsOf } from './change-each.js';
import { Printer } from './output.js';
import { print, printNote, printWarning } from './print.js';
import { noneFound } from './read-selection.js';

interface StatusFlags extends ChangeFlags {
  watch: boolean;
  revision?: number;
  timeout?: number;
}

const ANY_SELECTION: Omit<Changer, 'change'> = {
  needsChoice: false,
  onNone: (kube, selection) => printNote(noneFound(kube, selection, {})),
};

export async function runRestart(words: string[], flags: ChangeFlags): Promise<void> {
  const printer = new Printer(flags, { keepsOrder: true });
  await changeEach('rollout restart', words, flags, {
    ...ANY_SELECTION,
    change: async ({ object, kube }) =>
      printer.object(await restartRollout<KubeObject>(kube!, object, writeOptionsOf(flags)), 'restarted'),
  });
}

export async function runStatus(words: string[], flags: StatusFlags): Promise<void> {
  if ((flags.revision ?? 0) < 0) throw new KeelsonError('--revision cannot be negative');
  await changeEach('rollout status', words, flags, {
    ...ANY_SELECTION,
    change: ({ object, kube }) => printRollout(kube!, object, flags),
  });
}

/** Prints a line for each state of the rollout, or with `--watch=false` for the first. */
async function printRollout(kube: Client, workload: KubeObject, flags: StatusFlags): Promise<void> {
  const onError = ({ message }: Error): void => printWarning(message);
  const options = { revision: flags.revision, timeoutMs: flags.timeout, onError };
  for await (const { message } of followRollout(kube, workload, options)) {
    print(`${message}\n`);
    if (!flags.watch) return;
  }
}
