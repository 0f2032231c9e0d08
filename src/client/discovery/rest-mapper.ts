// The REST mapper: resolves the resource names that people type against the results of discovery. It covers client-go's
// `RESTMapper.ResourceFor`, with the shortcut and category expanders that kubectl puts around it.
import { UnknownKindError } from '../../core/errors.js';
import { splitApiVersion } from '../../core/kind.js';
import { didYouMean } from '../../core/suggest.js';
import type { ApiResource } from '../client.js';

const STORAGE_VERBS = ['get', 'list', 'delete'];

/**
 * Finds the resource that a name such as `pods`, `pod`, `Pod`, `po`, `deploy.apps` or `deployments.v1.apps` means. A
 * group may be shortened to a prefix. If several match, the first in discovery's order wins, as in kubectl.
 */
export function findResource(resources: readonly ApiResource[], word: string): ApiResource {
  const [name = '', ...rest] = word.toLowerCase().split('.');
  const qualifier = rest.join('.');
  const within = (isMeant: (names: { group: string; version: string }) => boolean): ApiResource[] =>
    resources.filter(({ apiVersion }) => qualifier === '' || isMeant(splitApiVersion(apiVersion)));
  const candidates = [
    ...within(({ group, version }) => qualifier === `${version}.${group}`),
    ...within(({ group }) => group === qualifier),
    ...within(({ group }) => group.startsWith(qualifier)),
  ];
  const found =
    candidates.find(({ plural, singular }) => name === plural || name === singular) ??
    candidates.find(({ shortNames }) => shortNames.includes(name)) ??
    candidates.find(({ kind }) => name === kind.toLowerCase());
  if (found?.plural === name) return found;
  if (found !== undefined) {
    return mainResourceOf(
      candidates.filter((each) => each.apiVersion === found.apiVersion && each.kind === found.kind),
    )!;
  }

  const hint = didYouMean(
    name,
    candidates.flatMap(({ plural, singular }) => [plural, singular]),
  );
  throw new UnknownKindError(`the server has no resource type ${JSON.stringify(word)}${hint}`);
}

/**
 * Of several resources that serve one kind, picks the one that stores its objects. OpenShift serves Template as
 * `templates` and as `processedtemplates`, which takes a POST and stores nothing. In a tie the last wins, as in
 * client-go's REST mapper.
 */
export function mainResourceOf<Resource extends { verbs?: readonly string[] | null }>(
  ofOneKind: readonly Resource[],
): Resource | undefined {
  const rankOf = ({ verbs }: Resource): number => STORAGE_VERBS.filter((verb) => verbs?.includes(verb)).length;
  return ofOneKind.toSorted((a, b) => rankOf(a) - rankOf(b)).at(-1);
}

/** As `findResource`, but the word may also be a category such as `all`, which stands for several kinds. */
export function findResources(resources: readonly ApiResource[], word: string): ApiResource[] {
  const members = resources.filter(({ categories }) => categories.includes(word));
  if (members.length === 0) return [findResource(resources, word)];
  return preferredOf(members);
}

/** Keeps each resource in its preferred version only, which discovery lists first. */
export function preferredOf(resources: readonly ApiResource[]): ApiResource[] {
  const preferred = new Map<string, ApiResource>();
  for (const resource of resources) {
    if (!preferred.has(pluralName(resource))) preferred.set(pluralName(resource), resource);
  }
  return [...preferred.values()];
}

/** A resource's name with its group, such as `deployments.apps`: apimachinery's `GroupResource`. */
export function pluralName({ apiVersion, plural }: ApiResource): string {
  const { group } = splitApiVersion(apiVersion);
  return group === '' ? plural : `${plural}.${group}`;
}
