import { symlinkSync } from 'node:fs';
import { join } from 'node:path';

import { stringify } from '../../../src/entry/yaml.js';
import { folderWith } from '../../support/files.js';
import { redirecting, remoteWith } from '../../support/git.js';
import { configMap } from './inputs.js';

const HOSTS = [
  'https://t.example/',
  'ssh://git@t.example/',
  'git@t.example:',
  'https://github.com/',
  'git@github.com:',
];

/** Forms of a remote base, each with the repository that kustomize 5.8.1 gives git. */
export const repoUrls = [
  ['https://t.example/org/repo//base?ref=v1', 'https://t.example/org/repo'],
  ['https://t.example/org/repo.git/base?ref=v1', 'https://t.example/org/repo.git'],
  ['https://t.example/org/repo.git//base?version=v1&timeout=1m30s', 'https://t.example/org/repo.git'],
  ['https://t.example/org/_git/repo/base?ref=v1', 'https://t.example/org/_git/repo'],
  ['git::https://t.example/org/repo/base?ref=v1', 'https://t.example/org/repo'],
  ['ssh://git@t.example/org/repo/base?ref=v1', 'ssh://git@t.example/org/repo'],
  ['git@t.example:org/repo.git/base?ref=v1', 'git@t.example:org/repo.git'],
  ['github.com/org/repo/base?ref=v1', 'https://github.com/org/repo'],
  ['git@github.com:org/repo/base?ref=v1', 'git@github.com:org/repo'],
  ['ssh://git@github.com/org/repo//base?ref=v1', 'git@github.com:org/repo'],
].map(([url, repo]) => [url, `path: base/c.yaml\nrepo: ${repo}\nref: v1\n`]);

/** How to run a build that includes `url` and notes origins. Every host stands for one local repository. */
export function including(url) {
  const { home, folder, git } = remoteWith({
    'base/kustomization.yaml': 'kind: Component\nresources: [c.yaml]',
    'base/c.yaml': configMap(),
  });
  git('tag', 'v1');
  symlinkSync('.', join(home, 'org/_git'));
  symlinkSync(folder, join(home, 'org/repo'));
  // For a component, an HTTP URL is never tried as a file first, so nothing is downloaded.
  return {
    cwd: folderWith({ 'kustomization.yaml': stringify({ components: [url], buildMetadata: ['originAnnotations'] }) }),
    env: redirecting(HOSTS, home),
  };
}
