import { type GenerateOptions, generateTypes } from '../../../codegen/generate.js';
import { KeelsonError } from '../../../core/errors.js';
import { writeGenerated } from '../../../manifests/write-generated.js';
import { readSchemas } from '../../../operations/discovery.js';
import { withClient } from '../../connect.js';
import type { ConnectionFlags } from '../../flags/connection.js';
import { files, hasInput, type InputFlags, readInput } from '../../flags/input.js';
import { collectList, oneOf, shortFlagValue } from '../../flags/values.js';
import { print, printWarning } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

interface TypesFlags extends ConnectionFlags, InputFlags, Pick<GenerateOptions, 'int64'> {
  fromCluster?: boolean;
  group?: string[];
  output: string;
}

export function define(verb: Verb): void {
  verb
    .flags(files())
    .option('--from-cluster', "read the server's schemas, in place of CRDs in files")
    .requiredOption('-o, --output <folder>', 'where to write GROUP/VERSION.ts', shortFlagValue)
    .option(
      '--group <group>',
      'an API group to cover; may be repeated (default: all but the built-in ones)',
      collectList,
    )
    .option(
      '--int64 <type>',
      'how a 64-bit integer is read: number, or union for number | bigint',
      oneOf(['number', 'union']),
    )
    .examples('types -k config/crd -o src/kinds', 'types --from-cluster --group cert-manager.io -o src/kinds')
    .handler(runTypes);
}

async function runTypes(flags: TypesFlags): Promise<void> {
  const { fromCluster = false, int64, group: groups } = flags;
  if (fromCluster === hasInput(flags)) throw new KeelsonError('types needs exactly one of -f, -k and --from-cluster');
  const source = await (fromCluster
    ? withClient(flags, (kube) => readSchemas(kube, { groups, onWarning: printWarning }))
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
