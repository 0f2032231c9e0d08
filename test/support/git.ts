import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { folderWith } from './files.js';

/** A repository with these files in one commit, at `org/repo.git` under `home`. */
export function repositoryWith(files) {
  const home = folderWith(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`org/repo.git/${path}`, text])),
  );
  const folder = join(home, 'org/repo.git');
  // git must see neither the user's settings nor the variables of a git hook that runs the tests.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', HOME: home };
  const settings = ['user.name=Test', 'user.email=test@t.example', 'protocol.file.allow=always'];
  const git = (...args) =>
    execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], { cwd: folder, env, stdio: 'pipe' })
      .toString()
      .trim();
  const commit = (changes = {}) => {
    for (const [path, text] of Object.entries(changes)) writeFileSync(join(folder, path), text);
    git('add', '--all');
    git('commit', '--message=Change');
    return git('rev-parse', 'HEAD');
  };
  git('init', '--initial-branch=main');
  return { home, folder, url: `file://${folder}`, git, commit, first: commit() };
}

/** The environment in which git takes each of these URL prefixes for a folder, and can reach nothing but folders. */
export function redirecting(prefixes, folder) {
  return {
    GIT_ALLOW_PROTOCOL: 'file',
    GIT_CONFIG_COUNT: String(prefixes.length),
    ...Object.fromEntries(
      prefixes.flatMap((prefix, index) => [
        [`GIT_CONFIG_KEY_${index}`, `url.file://${folder}/.insteadOf`],
        [`GIT_CONFIG_VALUE_${index}`, prefix],
      ]),
    ),
  };
}
