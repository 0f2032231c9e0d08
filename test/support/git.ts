import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { folderWith } from './files.js';

const SETTINGS = [
  'user.name=test',
  'user.email=test@example.test',
  'commit.gpgsign=false',
  'protocol.file.allow=always',
];

/** A git repository that lasts as long as the test, with these files in its first commit. */
export function repositoryWith(files, top = folderWith()) {
  // git must see neither the user's settings nor the variables of a git hook that runs the tests.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', HOME: folderWith() };
  const git = (args, input) =>
    execFileSync('git', [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: top,
      env,
      input,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  /** Changes the working tree. `{ link }` makes a symbolic link, and `null` removes a path. */
  const write = (changes) => {
    for (const [name, content] of Object.entries(changes)) {
      const path = join(top, name);
      mkdirSync(dirname(path), { recursive: true });
      rmSync(path, { recursive: true, force: true });
      if (typeof content === 'string') writeFileSync(path, content);
      else if (content !== null) symlinkSync(content.link, path);
    }
  };
  const commit = (changes = {}) => {
    write(changes);
    git(['add', '--all']);
    git(['commit', '--quiet', '--allow-empty', '--message=a change']);
    return git(['rev-parse', 'HEAD']);
  };
  git(['init', '--quiet', '--initial-branch=main']);
  return { top, git, write, commit, first: commit(files) };
}

/** A repository to clone from, at `org/repo.git` under `home`. */
export function remoteWith(files) {
  const home = folderWith();
  const folder = join(home, 'org/repo.git');
  mkdirSync(folder, { recursive: true });
  const { git, commit, first } = repositoryWith(files, folder);
  return { home, folder, url: `file://${folder}`, git: (...args) => git(args), commit, first };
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
