// What `copyToPod` and `copyFromPod` share: their options, their result and their retries.
import type { Client } from '../../client/client.js';
import type { AbortScope } from '../../core/async/abort.js';
import { poll } from '../../core/async/poll.js';
import { codeOf, isKeelsonError, isNetworkError, KeelsonError } from '../../core/errors.js';
import { describeFileError } from '../../core/system-error.js';
import type { Pod } from '../../kinds/core/v1.js';
import { podOf } from '../find-pod.js';
import {
  checkPodOptions,
  checkWhole,
  type ContainerOptions,
  type PodTarget,
  type Timed,
  withScope,
} from '../options.js';

/** What `copyToPod` and `copyFromPod` take. */
export interface CopyOptions extends ContainerOptions, Timed {
  /** A file or a folder. If it is a link, what it leads to is copied. */
  from: string;
  /** What the copy is to be called, or a folder that exists. */
  to: string;
  /** With `false`, the copy gets the receiver's umask, and in a Pod, its user as owner. */
  preserve?: boolean | undefined;
  /** How many times to start over after the connection breaks. By default 0. */
  retries?: number | undefined;
  /** Called as the files' bytes are copied. */
  onProgress?: ((progress: CopyProgress) => void) | undefined;
}

/** How far a copy has got. */
export interface CopyProgress {
  bytes: number;
  /** Unknown for a folder that comes from a Pod. */
  totalBytes: number | undefined;
}

/** What was copied. */
export interface CopyResult {
  files: number;
  bytes: number;
  /** One line for each thing that was left out, such as a socket, or that changed while it was read. */
  warnings: string[];
}

/** What the packing or unpacking of local files needs to know of a copy. */
export interface LocalSide {
  options: CopyOptions & { signal: AbortSignal; timeoutMs: undefined };
  result: CopyResult;
}

/** One attempt at a copy. */
export interface CopyJob extends LocalSide {
  kube: Client;
  pod: Pod;
}

/** The container's side of a copy failed. */
export class CopyFailure extends KeelsonError {
  readonly exitCode: number;

  constructor(message: string, exitCode: number) {
    super(message);
    this.exitCode = exitCode;
  }
}

/**
 * Checks the options, finds the Pod, and calls `attempt`, again after each network failure as far as `retries` allows.
 */
export async function runCopy(
  call: string,
  { kube, target, options }: { kube: Client; target: PodTarget; options: CopyOptions },
  attempt: (job: CopyJob) => Promise<void>,
): Promise<CopyResult> {
  checkPodOptions(call, options, ['container', 'timeoutMs', 'from', 'to', 'retries', 'onProgress'], ['preserve']);
  checkWhole('retries', options.retries, 0);
  for (const name of ['from', 'to'] as const) {
    const path: unknown = options[name];
    if (typeof path !== 'string' || !/^[^\0]+$/.test(path)) throw new KeelsonError(`${call} needs a path as "${name}"`);
  }
  const { name: _, namespace: __, labelSelector: ___, ...rest } = options;
  return withScope(kube, call, options, async ({ signal }) => {
    const pod = await podOf(kube, target, { ...options, signal });
    const attemptIn = async (scope: AbortScope): Promise<CopyResult> => {
      const result = { files: 0, bytes: 0, warnings: [] };
      await attempt({ kube, pod, options: { ...rest, signal: scope.signal, timeoutMs: undefined }, result });
      return result;
    };
    return poll({ firstPauseMs: 500, longestPauseMs: 10_000, signal }, (round) =>
      withScope(kube, call, { signal }, attemptIn).catch((error: unknown) => {
        if (!isNetworkError(error) || round > (options.retries ?? 0)) throw explained(error, options);
        return undefined;
      }),
    );
  });
}

function explained(error: unknown, { from, to }: CopyOptions): unknown {
  if (isKeelsonError(error) || codeOf(error) === undefined) return error;
  return new KeelsonError(`cannot copy ${from} to ${to}: ${describeFileError(error)}`, { cause: error });
}

export function countBytes({ options, result }: LocalSide, count: number, totalBytes: number | undefined): void {
  result.bytes += count;
  options.onProgress?.({ bytes: result.bytes, totalBytes });
}

/** Puts `./` before a relative path, so that no program takes a name such as `-rf` for an option. */
export function anchored(path: string): string {
  return /^\.?\//.test(path) ? path : `./${path}`;
}
