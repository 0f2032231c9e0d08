import { mkdirSync, realpathSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';

import { abortable } from '../core/async/abort.js';
import { ConfigError } from '../core/errors.js';
import type { Installation } from './installation.js';
import { logTail } from './log-tail.js';
import { findControlPlanePrograms } from './programs.js';

const PACKAGES = ['kubernetes-server=1.34.3', 'etcd=3.4.16'];

/**
 * Installs from conda-forge, with micromamba or conda. The programs are statically linked, so the rest of the conda
 * environment is discarded.
 */
export async function installWithConda(
  installer: string,
  { supervisor, staging, report, signal }: Installation,
): Promise<void> {
  report(`installing ${PACKAGES.join(' and ')} from conda-forge, with ${basename(installer)}`);
  const prefix = join(supervisor.folder, 'environment');
  const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', ...PACKAGES];
  const startedAt = performance.now();
  const ticker = setInterval(
    () => report(`still installing, after ${Math.round((performance.now() - startedAt) / 1000)} s`),
    5000,
  );
  try {
    const code = await abortable(supervisor.run('install', installer, args, process.env), signal);
    const programs =
      code === 0 ? findControlPlanePrograms([join(prefix, 'bin'), join(prefix, 'Library', 'bin')]) : undefined;
    if (programs === undefined)
      throw new ConfigError(`${basename(installer)} failed: ${logTail(supervisor, 'install')}`);
    mkdirSync(staging);
    for (const program of [programs.etcd, programs.apiServer, programs.controllerManager])
      if (program !== undefined) renameSync(realpathSync(program), join(staging, basename(program)));
  } finally {
    clearInterval(ticker);
  }
}
