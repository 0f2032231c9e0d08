// The implementation of `Cp`. This module is loaded when `Cp` is first used.
import { stat } from 'node:fs/promises';
import { join, posix } from 'node:path';

import type { Client } from '../../client/client.js';
import { KeelsonError } from '../../core/errors.js';
import { copyFromPod } from '../../pods/copy/copy-from-pod.js';
import { anchored } from '../../pods/copy/copy-job.js';
import { copyToPod } from '../../pods/copy/copy-to-pod.js';
import { exec } from '../../pods/exec/exec.js';
import type { BaseKubeConfig } from '../config/kube-config.js';
import { clientOf, podNamed, podPath } from './pod-client.js';
import type { Place } from './pod-sessions.js';

type Container = Place & { container: string };

/** The relative path under which tar would extract a path: without a leading `/` or `..`. */
export function pathWithin(path: string): string {
  return posix.normalize(`/${path}`).slice(1).replace(/\/$/, '') || '.';
}

export function download(
  config: BaseKubeConfig,
  place: Container,
  path: string,
  target: string,
  cwd?: string,
): Promise<void> {
  const from = cwd && !path.startsWith('/') ? `${cwd}/${path}` : path;
  const options = { container: place.container ?? '', from, to: join(target, pathWithin(path)) };
  return using(config, place, (kube) => copyFromPod(kube, podNamed(place.namespace, place.name), options));
}

/**
 * Copies a file, or a folder's contents, into the container's folder `target`. `inner` is a path below `target` at
 * which to put the copy; missing folders on it are created.
 */
export async function upload(
  config: BaseKubeConfig,
  place: Container,
  path: string,
  target: string,
  inner: string = '.',
): Promise<void> {
  const isFolder = (await stat(path)).isDirectory();
  const [pod, container] = [podNamed(place.namespace, place.name), place.container ?? ''];
  const folder = isFolder ? inner : posix.dirname(inner);
  const to = folder === '.' ? target : `${target}/${folder}`;
  return using(config, place, async (kube) => {
    const made =
      folder === '.' ? undefined : await exec(kube, pod, { container, command: ['mkdir', '-p', anchored(to)] });
    if (made?.exitCode) throw new KeelsonError(`cannot copy ${path}: ${made.stderr}`);
    await copyToPod(kube, pod, { container, from: isFolder ? `${path}/.` : path, to });
  });
}

async function using(config: BaseKubeConfig, place: Place, work: (kube: Client) => Promise<unknown>): Promise<void> {
  const kube = await clientOf(config, podPath(place, 'exec'));
  await work(kube).finally(() => kube.close());
}
