// Asks a server of each version of Kubernetes what it serves, and makes src/check/versions/generated/history.ts of that.
import { createClient } from '../src/client/create-client.js';
import { groupVersionPath } from '../src/client/requests/paths.js';
import { compareBytewise } from '../src/core/json/data.js';
import { apiVersionOf } from '../src/schema/open-api.js';
import { startControlPlane } from '../src/testing/control-plane.js';
import { header, openApiDocuments, startWithEveryKind } from './built-in-kinds.js';
import { compacted } from './built-in-schemas.js';
import { OLDER_RELEASES, withRelease } from './older-servers.js';

/** The server's warning, such as "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice". */
const DEPRECATION = /^(\S+ \S+) is deprecated in v1\.(\d+)\+.*?(?:; use (.+))?$/;

const keyOf = ({ apiVersion, kind }) => `${apiVersion} ${kind}`;

export async function apiHistory(): Promise<string> {
  const servers = [];
  for (const release of OLDER_RELEASES) servers.push(await withRelease(release, survey));
  servers.push(await survey());
  if (servers.some(({ minor }, index) => minor !== servers[0].minor + index))
    throw new Error(`the servers' minor versions are ${servers.map(({ minor }) => minor).join(', ')}`);

  const newest = servers.at(-1);
  const olderSchemas = Object.assign({}, ...servers.map(({ schemas }) => schemas));
  const removedTypes = Object.entries(olderSchemas).filter(([name]) => !(name in newest.schemas));
  return [
    header,
    "import type { OpenApiSchema } from '../../../schema/open-api.js';",
    "import type { ApiHistory, FieldHistory } from '../history.js';",
    '',
    `export const OLDEST_MINOR: number = ${servers[0].minor};`,
    `export const NEWEST_MINOR: number = ${newest.minor};`,
    '',
    table('APIS', 'ApiHistory', apisOf(servers)),
    table('CHANGED_FIELDS', 'Readonly<Record<string, FieldHistory>>', changedFieldsOf(servers)),
    table('REMOVED_TYPES', 'OpenApiSchema', removedTypes),
  ].join('\n');
}

/** What the server that `startControlPlane` finds serves by default, and what it serves with every API turned on. */
async function survey() {
  const byDefault = await asking(startControlPlane, async (kube, warnings, kubeconfig) => {
    const resources = await kube.discover();
    for (const { apiVersion, plural } of resources.filter(({ verbs }) => verbs.includes('list')))
      await kube.request({ path: `${groupVersionPath(apiVersion)}/${plural}` });
    const documents = await openApiDocuments(kubeconfig);
    const schemas = documents.flatMap(({ components }) => Object.entries(components.schemas));
    return {
      minor: Number((await kube.request({ path: '/version' })).gitVersion.split('.')[1]),
      served: resources.map(keyOf),
      deprecations: warnings.map((warning) => DEPRECATION.exec(warning)).filter(Boolean),
      schemas: Object.fromEntries(schemas.map(([name, schema]) => [name, compacted(schema)])),
    };
  });
  const known = await asking(startWithEveryKind, async (kube) => (await kube.discover()).map(keyOf));
  return { ...byDefault, optional: known.filter((key) => !byDefault.served.includes(key)) };
}

async function asking(start, ask) {
  const plane = await start();
  const warnings = [];
  const kube = createClient({ kubeconfig: plane.kubeconfig, onWarning: (warning) => warnings.push(warning) });
  try {
    return await ask(kube, warnings, plane.kubeconfig);
  } finally {
    kube.close();
    await plane.stop();
  }
}

function apisOf(servers) {
  const apis = {};
  for (const { minor, served, optional, deprecations, schemas } of servers) {
    for (const key of served) ((apis[key] ??= {}).served ??= []).push(minor);
    for (const key of optional) ((apis[key] ??= {}).optional ??= []).push(minor);
    for (const [, key, since, successor] of deprecations) apis[key].deprecated = { since: Number(since), successor };
    for (const [type, schema] of Object.entries(schemas)) {
      for (const named of schema['x-kubernetes-group-version-kind'] ?? []) {
        const key = keyOf({ apiVersion: apiVersionOf(named), kind: named.kind });
        if (served.includes(key)) apis[key].type = type;
      }
    }
  }
  return Object.entries(apis);
}

/**
 * The fields that some version of a type has and another lacks. Nothing else about a type matters to decoding: the defaults
 * that newer schemas add are ones that older servers applied without publishing them.
 */
function changedFieldsOf(servers) {
  const types = new Set<string>(servers.flatMap(({ schemas }) => Object.keys(schemas)));
  return [...types].flatMap((type) => {
    const versions = servers
      .filter(({ schemas }) => type in schemas)
      .map(({ minor, schemas }) => ({ minor, fields: schemas[type].properties ?? {} }));
    const names = [...new Set<string>(versions.flatMap(({ fields }) => Object.keys(fields)))].sort(compareBytewise);
    const changes = names.flatMap((name) => {
      const having = versions.filter(({ fields }) => name in fields);
      const [first, last] = [having[0], having.at(-1)];
      const goTypes = new Set(having.map(({ fields }) => goTypeOf(fields[name])));
      if (goTypes.size > 1 || having.length !== last.minor - first.minor + 1)
        throw new Error(`${type}.${name} has changed in a way that the history cannot hold`);
      const history = {
        ...(first !== versions[0] && { added: first.minor }),
        ...(last !== versions.at(-1) && { removed: last.minor + 1, schema: last.fields[name] }),
      };
      return having.length === versions.length ? [] : [[name, history]];
    });
    return changes.length === 0 ? [] : [[type, Object.fromEntries(changes)]];
  });
}

function goTypeOf({ $ref, type, format, items, additionalProperties }): string {
  const part = items ?? additionalProperties;
  return [$ref, type, format, part && goTypeOf(part)].join();
}

/** One row is on each line, for diffs. */
function table(name: string, rowType: string, rows): string {
  const lines = rows
    .toSorted(([a], [b]) => compareBytewise(a, b))
    .map(([key, row]) => `  ${JSON.stringify(key)}: ${JSON.stringify(row)},\n`);
  return `export const ${name}: Readonly<Record<string, ${rowType}>> = {\n${lines.join('')}};\n`;
}
