import { isAbsolute } from 'node:path';

import { KeelsonError } from '../core/errors.js';
import { Pod } from '../kinds/core/v1.js';
import { copyFromPod } from '../pods/copy/copy-from-pod.js';
import { CopyFailure, type CopyProgress } from '../pods/copy/copy-job.js';
import { copyToPod } from '../pods/copy/copy-to-pod.js';
import { withClient } from './connect.js';
import { containerIn, type PodFlags } from './pod-target.js';
import { printError, printWarning, showProgress } from './print.js';
import { tidily } from './signals.js';

interface CpFlags extends PodFlags {
  noPreserve?: boolean;
  retries?: number;
}

interface Place {
  path: string;
  pod?: { name: string; namespace: string | undefined };
}

const REDRAW_MS = 100;

export async function runCp(fromWord: string, toWord: string, flags: CpFlags): Promise<void> {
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
      const { warnings } = await tidily((signal, catchSignals) => {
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

/** No Pod's name begins as an absolute path does, or with a dot, so such a path may hold a colon. */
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
