// Earlier releases of keelson, built from the clone's history, for tests that what they stored still opens.
import { execFile, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';

import { cli, root } from '../../scripts/project.mjs';

const COMMITS = { '0.1.0': 'ac4fdd924e3d26cfd90fdb1ccba64fe6a42c0520' };

const execute = promisify(execFile);

/** Whether a suite must be skipped for want of a release's commit, as in a shallow clone. It says what is missing. */
export function lacksRelease(version) {
  const commit = COMMITS[version];
  if (commit === undefined) throw new Error(`no commit is listed for the release ${version}`);
  const isMissing = spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: root }).status !== 0;
  if (isMissing) process.stderr.write(`Skipping tests that need keelson ${version}, the commit ${commit}.\n`);
  return isMissing;
}

/**
 * Builds a release in a temporary folder, by its own build script and with this checkout's node_modules. It gives the
 * package's `folder`, the path of its command as `cli`, and `remove`, which deletes the folder.
 */
export async function buildRelease(version) {
  const folder = mkdtempSync(join(tmpdir(), `keelson-${version}-`));
  const remove = () => rmSync(folder, { recursive: true });
  try {
    await execute('git', ['archive', '--output', join(folder, 'source.tar'), COMMITS[version]], { cwd: root });
    await execute('tar', ['-xf', 'source.tar'], { cwd: folder });
    symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');
    await execute(process.execPath, ['scripts/build.mjs'], { cwd: folder });
  } catch (cause) {
    remove();
    // The type checker reports on standard output, which the error's message leaves out.
    throw new Error(`keelson ${version} could not be built: ${cause.message}${cause.stdout ?? ''}`, { cause });
  }
  return { folder, cli: join(folder, relative(root, cli)), remove };
}
