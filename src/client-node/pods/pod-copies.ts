// What `Cp` does. It is loaded when that is first used.
import { stat } from 'node:fs/promises';
import { join, posix } from 'node:path';

import type { Client } from '../../client/client.js';
import { KeelsonError } from '../../core/errors.js';
import { copyFromPod } from '../../pods/copy/copy-from-pod.js';
import { anchored } from '../../pods/copy/copy-job.js';
import { copyToPod } from '../../pods/copy/copy-to-pod.js';
import { exec } from '../../pods/exec/exec.js';
import type { BaseKubeConfig } from '../config/kube-config.js';
import { clientOf, podNamed } from './pod-client.js';
import type { Place } from './pod-sessions.js';

type Container = Place & { container: string };

/** Where tar would put a path: below the target, less what would lead out of that. */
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
  return using(config, (kube) => copyFromPod(kube, podNamed(place.namespace, place.name), options));
}

/** A folder's contents go into `target`, and so does a file. `inner` is a path within that, whose folders are made. */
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
  return using(config, async (kube) => {
    const made =
      folder === '.' ? undefined : await exec(kube, pod, { container, command: ['mkdir', '-p', anchored(to)] });
    if (made?.exitCode) throw new KeelsonError(`cannot copy ${path}: ${made.stderr}`);
    await copyToPod(kube, pod, { container, from: isFolder ? `${path}/.` : path, to });
  });
}

async function using(config: BaseKubeConfig, work: (kube: Client) => Promise<unknown>): Promise<void> {
  const kube = await clientOf(config);
  await work(kube).finally(() => kube.close());
}
