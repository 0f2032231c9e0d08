// Whether a default server of some version serves an object's API, and what to write instead if it does not.
import { getOwn } from '../../core/json/data.js';
import { splitApiVersion } from '../../core/kind.js';
import { didYouMean, probablyMeant } from '../../core/suggest.js';
import { isBuiltInGroup } from '../../schema/built-in.js';
import { canBeCrdGroup } from '../../schema/crd.js';
import type { Subject } from '../subject.js';
import { APIS, NEWEST_MINOR } from './generated/history.js';
import { REMOVED_IN, REPLACEMENTS } from './removed-apis.js';

/** Every API that Kubernetes has had. Of a kind's stable API versions, the later comes first. */
const KNOWN = [...Object.keys(APIS).reverse(), ...REMOVED_IN.keys()].map((key) => {
  const [apiVersion, kind] = key.split(' ') as [string, string];
  return { apiVersion, kind, group: splitApiVersion(apiVersion).group, served: APIS[key]?.served ?? [] };
});
const KNOWN_KINDS = [...new Set(KNOWN.map(({ kind }) => kind))];

const keyOf = ({ object }: Subject): string => `${object.apiVersion} ${object.kind}`;

/** The name of the schema of the subject's kind, if it is built in and the subject's version of Kubernetes serves it. */
export function servedTypeOf(subject: Subject): string | undefined {
  const api = getOwn(APIS, keyOf(subject));
  return api?.served?.includes(subject.minorVersion) ? api.type : undefined;
}

/** For a subject whose API is served. */
export function warnOfDeprecation(subject: Subject): void {
  const { deprecated, served = [] } = APIS[keyOf(subject)]!;
  if (deprecated === undefined || subject.minorVersion < deprecated.since) return;
  const end = served.includes(NEWEST_MINOR) ? '' : `, and was removed in 1.${served.at(-1)! + 1}`;
  const advice = deprecated.successor === undefined ? '' : `; use ${deprecated.successor}`;
  const message = `${keyOf(subject)} is deprecated since Kubernetes 1.${deprecated.since}${end}${advice}`;
  subject.report('deprecated-api', ['apiVersion'], message);
}

/**
 * For a subject whose API is not served, and that no given CRD defines. If it is meant to be built in, this reports an error
 * and gives `true`. A kind that a CRD could define is left alone, also under k8s.io.
 */
export function refuseUnservedApi(subject: Subject): boolean {
  const { object, minorVersion } = subject;
  const { apiVersion, kind } = object;
  const { group } = splitApiVersion(apiVersion);
  if (!isBuiltInGroup(group)) return false;
  const server = `Kubernetes 1.${minorVersion}`;
  const quoted = (field: 'apiVersion' | 'kind'): string => subject.quote([field], object[field]);

  if (KNOWN_KINDS.includes(kind)) {
    const advice = useInstead(subject) ?? getOwn(REPLACEMENTS, kind);
    const problem = whyUnserved(keyOf(subject), minorVersion) ?? `${server} has no ${kind} in ${quoted('apiVersion')}`;
    subject.report('removed-api', ['apiVersion'], advice === undefined ? problem : `${problem}; ${advice}`);
    return true;
  }

  const isServedVersion = KNOWN.some((api) => api.apiVersion === apiVersion && api.served.includes(minorVersion));
  const kindsOfGroup = KNOWN.filter((api) => api.group === group).map((api) => api.kind);
  if (canBeCrdGroup(group) && !isServedVersion && probablyMeant(kind, kindsOfGroup) === undefined) return false;
  const advice = didYouMean(kind, kindsOfGroup) || didYouMean(kind, KNOWN_KINDS);
  subject.report(
    'removed-api',
    ['kind'],
    `${server} has no kind ${quoted('kind')} in ${quoted('apiVersion')}${advice}`,
  );
  return true;
}

/** For a built-in kind's name in another group, the end of a message that names the group if it is near, or `''`. */
export function suggestBuiltInGroup({ object: { apiVersion, kind } }: Subject): string {
  const groups = KNOWN.filter((api) => api.kind === kind && canBeCrdGroup(api.group)).map(({ group }) => group);
  return didYouMean(splitApiVersion(apiVersion).group, groups);
}

function whyUnserved(key: string, minorVersion: number): string | undefined {
  if (REMOVED_IN.has(key)) return `${key} was removed in Kubernetes 1.${REMOVED_IN.get(key)}`;
  const api = getOwn(APIS, key);
  if (api === undefined) return undefined;
  const { served = [], optional = [] } = api;
  const last = Math.max(...served, ...optional);
  if (last < minorVersion) return `${key} was removed in Kubernetes 1.${last + 1}`;
  if (served.length > 0 && minorVersion < served[0]!) return `Kubernetes serves ${key} only from 1.${served[0]}`;
  return optional.includes(minorVersion)
    ? `Kubernetes 1.${minorVersion} serves ${key} only if the API server's --runtime-config turns it on`
    : `Kubernetes 1.${minorVersion} does not have ${key} yet`;
}

/** Names the kind's latest stable API version. Of the two kinds called Event, it prefers the one in the subject's group. */
function useInstead({ object: { apiVersion, kind }, minorVersion }: Subject): string | undefined {
  const { group } = splitApiVersion(apiVersion);
  const stable = KNOWN.filter((api) => api.kind === kind && /v\d+$/.test(api.apiVersion));
  const best = stable.find((api) => api.group === group) ?? stable[0];
  if (best === undefined || best.apiVersion === apiVersion) return undefined;
  const since = best.served.includes(minorVersion) ? '' : `, which needs Kubernetes 1.${best.served[0]}`;
  return `use ${best.apiVersion}${since}`;
}
