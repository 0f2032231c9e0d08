// The API servers of the older versions of Kubernetes that `check` knows, from conda-forge.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** Oldest first, with no minor version left out. The newest version is the one that `startControlPlane` installs. */
export const OLDER_RELEASES = ['1.29.4', '1.30.3', '1.31.4', '1.32.3', '1.33.4'];

/** While `use` runs, `startControlPlane` starts this release, which micromamba installs in a temporary folder. */
export async function withRelease<Result>(release: string, use: () => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'keelson-release-'));
  const assets = process.env.KUBEBUILDER_ASSETS;
  try {
    const prefix = join(folder, 'programs');
    const packages = ['--override-channels', '--channel', 'conda-forge', `kubernetes-server=${release}`, 'etcd=3.4.16'];
    await promisify(execFile)('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...packages]);
    process.env.KUBEBUILDER_ASSETS = join(prefix, 'bin');
    return await use();
  } finally {
    if (assets === undefined) delete process.env.KUBEBUILDER_ASSETS;
    else process.env.KUBEBUILDER_ASSETS = assets;
    rmSync(folder, { recursive: true });
  }
}
