import { readdirSync, readFileSync } from 'node:fs';

import { shared } from './requirements.js';

/** The builds of real projects in the corpus, each with the options for `build`, and whether kustomize can build it. */
export function realBuilds() {
  const corpus = (...path) => shared('conformance/kustomize/real', ...path);
  const projects = readdirSync(corpus(), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return projects.flatMap(({ name: project }) =>
    JSON.parse(readFileSync(corpus(project, 'cases.json'), 'utf8')).cases.map(({ root, args, sha256, objects }) => ({
      project,
      root,
      objects,
      succeeds: sha256 !== null,
      options: {
        cwd: corpus(project, 'in'),
        loadRestrictor: args.includes('LoadRestrictionsNone') ? 'none' : 'rootOnly',
      },
    })),
  );
}
