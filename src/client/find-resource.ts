import { UnknownKindError } from '../core/errors.js';
import { splitApiVersion } from '../core/kind.js';
import { didYouMean } from '../core/suggest.js';
import type { ApiResource } from './client.js';

/**
 * Finds the kind that a word on a command line means: `pods`, `pod`, `Pod`, `po`, `deploy.apps` or
 * `deployments.v1.apps`. Of several, the first in the server's order wins, as with kubectl.
 */
export function findResource(resources: readonly ApiResource[], word: string): ApiResource {
  const [name = '', ...rest] = word.toLowerCase().split('.');
  const qualifier = rest.join('.');
  const candidates = resources.filter(({ apiVersion }) => {
    const { group, version } = splitApiVersion(apiVersion);
    return qualifier === '' || qualifier === `${version}.${group}` || `${group}.`.startsWith(`${qualifier}.`);
  });
  const found =
    candidates.find(({ plural, singular, kind }) => [plural, singular, kind.toLowerCase()].includes(name)) ??
    candidates.find(({ shortNames }) => shortNames.includes(name));
  if (found !== undefined) return found;

  const hint = didYouMean(
    name,
    candidates.flatMap(({ plural, singular }) => [plural, singular]),
  );
  throw new UnknownKindError(`the server has no resource type ${JSON.stringify(word)}${hint}`);
}

/** As `findResource`, but the word may also be a category such as `all`, which stands for several kinds. */
export function findResources(resources: readonly ApiResource[], word: string): ApiResource[] {
  const members = resources.filter(({ categories }) => categories.includes(word));
  if (members.length === 0) return [findResource(resources, word)];
  const groupOf = ({ apiVersion }: ApiResource): string => splitApiVersion(apiVersion).group;
  // Each kind counts once, in its preferred version.
  return members.filter(
    (one) => one === members.find((each) => each.kind === one.kind && groupOf(each) === groupOf(one)),
  );
}
