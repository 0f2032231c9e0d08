// api-resources, api-versions and version.
import type { ApiResource } from '../client/client.js';
import { allGroupVersions } from '../client/discovery/group-versions.js';
import { pluralName, preferredOf } from '../client/discovery/rest-mapper.js';
import { compareBytewise, type JsonObject } from '../core/json/data.js';
import { stringifyOrderedGoJson } from '../core/json/stringify-json.js';
import { splitApiVersion } from '../core/kind.js';
import { KUBECTL_VERSION, KUSTOMIZE_VERSION, VERSION } from '../core/version.js';
import { writeDocuments } from '../yaml/stringify.js';
import { Columns } from './columns.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { type OutputFlags, Printer } from './output.js';
import { print } from './print.js';

interface ResourceFlags extends ConnectionFlags, OutputFlags {
  apiGroup?: string;
  namespaced?: boolean;
  verbs?: string[];
  categories?: string[];
  sortBy?: 'name' | 'kind';
  noHeaders?: boolean;
}

const groupOf = ({ apiVersion }: ApiResource): string => splitApiVersion(apiVersion).group;

export async function runApiResources(flags: ResourceFlags): Promise<void> {
  const { apiGroup, namespaced, verbs = [], categories = [], sortBy, output } = flags;
  const keyOf = (each: ApiResource): string =>
    ({ name: each.plural, kind: each.kind, group: groupOf(each) })[sortBy ?? 'group'];
  const resources = preferredOf(await withClient(flags, (kube) => kube.discover()))
    .filter(
      (each) => groupOf(each) === (apiGroup ?? groupOf(each)) && each.namespaced === (namespaced ?? each.namespaced),
    )
    .filter((each) => each.verbs.length > 0 && verbs.every((verb) => each.verbs.includes(verb)))
    .filter((each) => categories.every((category) => each.categories.includes(category)))
    .sort((a, b) => compareBytewise(keyOf(a), keyOf(b)) || compareBytewise(a.plural, b.plural));

  if (output?.name === 'name') return print(resources.map((each) => `${pluralName(each)}\n`).join(''));
  if (output?.name === 'json' || output?.name === 'yaml') {
    const list = { kind: 'APIResourceList', apiVersion: 'v1', groupVersion: '', resources: resources.map(asListed) };
    return new Printer(flags, { keepsOrder: true }).document(list);
  }
  const rows = [
    ...(flags.noHeaders === true ? [] : ['NAME SHORTNAMES APIVERSION NAMESPACED KIND VERBS CATEGORIES'.split(' ')]),
    ...resources.map((each) =>
      [each.plural, each.shortNames, each.apiVersion, each.namespaced, each.kind, each.verbs, each.categories].map(
        String,
      ),
    ),
  ];
  new Columns().print(rows.map((row) => (output?.name === 'wide' ? row : row.slice(0, 5))));
}

function asListed(resource: ApiResource): object {
  const { plural: name, singular: singularName, namespaced, kind, verbs } = resource;
  const { group, version } = splitApiVersion(resource.apiVersion);
  const [shortNames, categories] = [resource.shortNames, resource.categories].map((list) =>
    list.length > 0 ? list : undefined,
  );
  return { name, singularName, namespaced, group: group || undefined, version, kind, verbs, shortNames, categories };
}

export async function runApiVersions(flags: ConnectionFlags): Promise<void> {
  const all = await withClient(flags, allGroupVersions);
  new Columns().print(all.sort(compareBytewise).map((apiVersion) => [apiVersion]));
}

/** Scripts compare the client's version with the kubectl that they need, so it is that of the kubectl that keelson follows. */
export async function runVersion(flags: ConnectionFlags & OutputFlags & { client?: boolean }): Promise<void> {
  const [major = '', minor = ''] = KUBECTL_VERSION.split('.');
  const gitVersion = `v${KUBECTL_VERSION}+keelson.${VERSION}`;
  const kustomizeVersion = KUSTOMIZE_VERSION;
  let serverVersion: (JsonObject & { gitVersion: string }) | undefined;
  try {
    if (flags.client !== true) serverVersion = await withClient(flags, (kube) => kube.request({ path: '/version' }));
  } finally {
    // With no server, the client's version is still printed.
    const versions = {
      clientVersion: { major, minor, gitVersion },
      kustomizeVersion,
      ...(serverVersion && { serverVersion }),
    };
    if (flags.output?.name === 'json') print(`${stringifyOrderedGoJson(versions, 2)}\n`);
    else if (flags.output?.name === 'yaml') print(`${writeDocuments([versions])}\n`);
    else {
      print(`Client Version: ${gitVersion}\nKustomize Version: ${kustomizeVersion}\n`);
      if (serverVersion?.gitVersion !== undefined)
        new Columns().print([[`Server Version: ${serverVersion.gitVersion}`]]);
    }
  }
}
