// The rules for the paths of files in a volume, in a container and on a node.
import { all, type Rule, satisfies } from './combinators.js';

export const withoutBacksteps: Rule = satisfies(({ text }) => !text.split('/').includes('..'), 'may not contain ".."');

/** A path that stays inside the folder from which it starts. */
export const descendingPath: Rule = all(
  satisfies(({ text }) => !text.startsWith('/'), 'is not a relative path'),
  withoutBacksteps,
);

/** A file that the kubelet writes into a volume, where names such as `..data` are the kubelet's own. */
export const projectedPath: Rule = all(
  descendingPath,
  satisfies(({ text }) => !/^\.\.[^/]/.test(text), 'may not start with ".."'),
);
