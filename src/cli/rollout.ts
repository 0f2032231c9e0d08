import type { Client } from '../client/client.js';
import { AbortScope } from '../core/async/abort.js';
import { KeelsonError, TimeoutError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { restartRollout, rolloutStatus } from '../operations/rollout.js';
import { DeadlineRechecks } from '../status/progress-deadline.js';
import { watch } from '../watch/watch.js';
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
    change: ({ object, kube }) => follow(kube!, object, flags),
  });
}

/** Prints a line for each state of the object, until its rollout is done. */
async function follow(kube: Client, first: KubeObject, flags: StatusFlags): Promise<void> {
  const scope = new AbortScope();
  const rechecks = new DeadlineRechecks((error) => scope.abort(error));
  const isLast = (object: KubeObject): boolean => {
    if (flags.watch) rechecks.schedule(object, () => rolloutStatus(object));
    checkRevision(object, flags.revision);
    const { done, message } = rolloutStatus(object);
    print(`${message}\n`);
    return done || !flags.watch;
  };
  if (!flags.watch && isLast(first)) return;

  scope.abortAfter(flags.timeout ?? Infinity, () => new TimeoutError('timed out waiting for the rollout to finish'));
  try {
    // The watch of an object that has gone since it was read would wait for a namesake.
    const current = await kube.get(first);
    if (isLast(current)) return;
    const onError = ({ message }: Error): void => printWarning(message);
    for await (const { type, object } of watch(kube, current, { signal: scope.signal, onError })) {
      if (type === 'DELETED') throw new KeelsonError(`${qualifiedName(object)} has been deleted`);
      if (object.metadata.resourceVersion !== current.metadata.resourceVersion && isLast(object)) return;
    }
    scope.signal.throwIfAborted();
  } finally {
    rechecks.release();
    scope.release();
  }
}

function checkRevision({ kind, metadata }: KubeObject, revision: number = 0): void {
  const running = metadata.annotations?.['deployment.kubernetes.io/revision'] ?? '0';
  if (kind === 'Deployment' && revision > 0 && running !== String(revision))
    throw new KeelsonError(`it is at revision ${running}, not ${revision}`);
}
