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
export function repositoryWith(files) {
  const top = folderWith();
  const git = (args, input) =>
    execFileSync('git', [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: top,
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
  };
  git(['init', '--quiet', '--initial-branch=main']);
  commit(files);
  return { top, git, write, commit };
}
