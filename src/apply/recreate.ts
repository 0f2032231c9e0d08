import type { WriteOptions } from '../client/options.js';
import { isApiError, KeelsonError, messageOf } from '../core/errors.js';
import type { KubeObject, KubeObjectInput } from '../core/object.js';
import { liveItem } from './items.js';
import { type Deletion, timeoutOf } from './options.js';
import { poll, whyNotGone } from './poll.js';
import type { RunContext } from './run.js';

interface RecreateOptions {
  write: WriteOptions;
  deletion: Deletion;
  serverSide?: boolean;
}

/** Deletes an object that cannot be changed in place, and creates it anew. If that fails, the old one is put back. */
export async function recreate(
  run: RunContext,
  live: KubeObject,
  replacement: KubeObjectInput,
  { write, deletion: { wait, ...how }, serverSide }: RecreateOptions,
): Promise<KubeObject> {
  const { kube, signal } = run;
  // The server validates an object before it finds the name taken, so a replacement that is invalid deletes nothing.
  await kube.create(replacement, { ...write, dryRun: true }).catch((error: unknown) => {
    if (!isApiError(error, 'AlreadyExists') && !isHeldBy(live, error)) throw error;
  });
  await kube.delete(live, { ...how, signal });
  // This holds one of the run's places already.
  const unlimited = { kube, signal, report: (): void => {} };
  const [obstacle] = (await poll(unlimited, [liveItem(live)], whyNotGone, timeoutOf(wait))).values();
  if (obstacle !== undefined) throw new KeelsonError(`it was deleted to be made anew, but ${obstacle.reason}`);
  try {
    return await (serverSide === true
      ? kube.serverSideApply(replacement, { ...write, fieldManager: write.fieldManager! })
      : kube.create(replacement, write));
  } catch (error) {
    const metadata = { ...live.metadata, resourceVersion: undefined };
    await kube.create({ ...live, metadata }, { fieldManager: write.fieldManager }).catch((second: unknown) => {
      const problem = `it was deleted, and can be neither made anew (${messageOf(error)}) nor put back`;
      throw new KeelsonError(`${problem} (${messageOf(second)})`, { cause: error });
    });
    throw error;
  }
}

/** Whether the replacement was refused for want of something that the old object uses up: a quota, a port or an address. */
function isHeldBy(live: KubeObject, error: unknown): boolean {
  if (isApiError(error, 'Forbidden')) return error.message.includes('exceeded quota');
  return live.kind === 'Service' && isApiError(error, 'Invalid') && error.message.includes('already allocated');
}
