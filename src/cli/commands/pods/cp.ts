import { isAbsolute } from 'node:path';

import { KeelsonError } from '../../../core/errors.js';
import { Pod } from '../../../kinds/core/v1.js';
import { copyFromPod } from '../../../pods/copy/copy-from-pod.js';
import { CopyFailure, type CopyProgress } from '../../../pods/copy/copy-job.js';
import { copyToPod } from '../../../pods/copy/copy-to-pod.js';
import { withClient } from '../../connect.js';
import { negative } from '../../flags/common.js';
import { containerFlag, containerIn, type PodFlags } from '../../flags/pod.js';
import { integer } from '../../flags/values.js';
import { printError, printWarning, showProgress } from '../../terminal/print.js';
import { withSignalCleanup } from '../../terminal/signals.js';
import { Verb } from '../../verb.js';

interface CpFlags extends PodFlags {
  noPreserve?: boolean;
  retries?: number;
}

interface Place {
  path: string;
  pod?: { name: string; namespace: string | undefined };
}

const REDRAW_MS = 100;

export function define(verb: Verb): void {
  verb
    .argument('<from>', 'a local path, or [NAMESPACE/]POD:PATH')
    .argument('<to>', 'the other of the two')
    .flags(containerFlag(), negative('--no-preserve', 'do not keep modes and owners'))
    .option('--retries <count>', 'how often to begin again after the connection breaks; -1 is no limit', integer)
    .examples('cp schema.sql db-0:/tmp', 'cp shop/db-0:/backups ./backups')
    .handler(runCp);
}

async function runCp(flags: CpFlags, [fromWord = '', toWord = '']: string[]): Promise<void> {
  const [from, to] = [placeOf(fromWord), placeOf(toWord)];
  const remote = from.pod ?? to.pod;
  if (remote === undefined || (from.pod && to.pod)) {
    throw new KeelsonError('cp needs one local path and one in a Pod, which is written [NAMESPACE/]POD:PATH');
  }
  const { retries = 0, noPreserve = false } = flags;
  await withClient(flags, async (kube) => {
    const pod = await kube.get(Pod, remote);
    const options = {
      from: from.path,
      to: to.path,
      container: containerIn(pod, flags),
      preserve: !noPreserve,
      retries: retries < 0 ? Infinity : retries,
      onProgress: progressLine(),
    };
    try {
      const { warnings } = await withSignalCleanup((signal, catchSignals) => {
        catchSignals();
        return (from.pod ? copyFromPod : copyToPod)(kube, pod, { ...options, signal }).finally(() => showProgress(''));
      });
      for (const warning of warnings) printWarning(warning);
    } catch (error) {
      if (!(error instanceof CopyFailure)) throw error;
      printError(error.message);
      process.exitCode = error.exitCode;
    }
  });
}

/** A path that is absolute or begins with a dot is local even if it has a colon, since no Pod has such a name. */
function placeOf(word: string): Place {
  const isLocal = isAbsolute(word) || word.startsWith('.') || !word.includes(':');
  const [, namespace, name, path] = isLocal ? [] : (/^(?:([^/:]+)\/)?([^/:]+):(.+)$/s.exec(word) ?? []);
  if (isLocal ? word === '' : path === undefined) {
    throw new KeelsonError(`expected a local path or [NAMESPACE/]POD:PATH, but found "${word}"`);
  }
  return isLocal ? { path: word } : { path: path!, pod: { name: name!, namespace } };
}

function progressLine(): (progress: CopyProgress) => void {
  let drawnAt = -Infinity;
  const size = (bytes: number): string => `${(bytes / 1024 / 1024).toFixed(1)} MiB`;
  return ({ bytes, totalBytes }) => {
    if (performance.now() - drawnAt < REDRAW_MS) return;
    drawnAt = performance.now();
    const share =
      totalBytes === undefined ? '' : ` of ${size(totalBytes)} (${Math.floor((100 * bytes) / totalBytes)}%)`;
    showProgress(`copied ${size(bytes)}${share}`);
  };
}
