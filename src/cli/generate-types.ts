import type { Client } from '../client/client.js';
import { allGroupVersions } from '../client/discovery/group-versions.js';
import { generateTypes, type GenerateOptions, type SchemaSource } from '../codegen/generate.js';
import { isApiError, KeelsonError } from '../core/errors.js';
import { splitApiVersion } from '../core/kind.js';
import { writeGenerated } from '../manifests/write-generated.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { hasInput, type InputFlags, readInput } from './input.js';
import { print, printWarning } from './print.js';

interface TypesFlags extends ConnectionFlags, InputFlags, Pick<GenerateOptions, 'int64'> {
  fromCluster?: boolean;
  group?: string[];
  output: string;
}

export async function runTypes(flags: TypesFlags): Promise<void> {
  const { fromCluster = false, int64, group: groups } = flags;
  if (fromCluster === hasInput(flags)) throw new KeelsonError('types needs exactly one of -f, -k and --from-cluster');
  const source = await (fromCluster
    ? withClient(flags, (kube) => readDocuments(kube, groups))
    : readInput('types', flags));
  const files = generateTypes(source, { int64, groups });
  if (Object.keys(files).length === 0) {
    throw new KeelsonError(
      fromCluster
        ? 'the cluster has no kinds but those of keelson/kinds; --group names any of those'
        : 'the input has no CustomResourceDefinition with a served version',
    );
  }
  for (const path of writeGenerated(flags.output, files)) print(`${path}\n`);
}

/** Every user may read these, where listing definitions takes a right of its own, and misses aggregated APIs. */
async function readDocuments(kube: Client, groups: string[] | undefined): Promise<SchemaSource> {
  const served = await allGroupVersions(kube);
  const chosen = served.filter((apiVersion) => groups?.includes(splitApiVersion(apiVersion).group || 'core') ?? true);
  const documents = (chosen.length > 0 ? chosen : served).map(async (apiVersion) => {
    const document = await kube.openApi(apiVersion).catch((error: unknown) => {
      if (!isApiError(error, 'ServiceUnavailable')) throw error;
    });
    if (document === undefined) printWarning(`${apiVersion} gets no types, since the server does not describe it`);
    return document ?? {};
  });
  return { documents: await Promise.all(documents) };
}
