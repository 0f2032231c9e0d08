import { type GenerateOptions, generateTypes } from '../../../codegen/generate.js';
import { KeelsonError } from '../../../core/errors.js';
import { outdatedTypes, writeGenerated } from '../../../manifests/write-generated.js';
import { readSchemas } from '../../../operations/discovery.js';
import { withClient } from '../../connect.js';
import type { ConnectionFlags } from '../../flags/connection.js';
import { files, hasInput, type InputFlags, readInput } from '../../flags/input.js';
import { collectList, oneOf, shortFlagValue } from '../../flags/values.js';
import { print, printWarning } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

interface TypesFlags extends ConnectionFlags, InputFlags, Pick<GenerateOptions, 'int64' | 'enums'> {
  check?: boolean;
  kind?: string[];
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
    .option('--kind <kind>', 'a kind to cover, as KIND or KIND.GROUP; may be repeated (default: all)', collectList)
    .option(
      '--int64 <type>',
      'how a 64-bit integer is read: number, or union for number | bigint',
      oneOf(['number', 'union']),
    )
    .option(
      '--enums <style>',
      'open allows any value in an enum, and closed only those listed',
      oneOf(['open', 'closed']),
    )
    .option('--check', 'write nothing, and exit 1 if a file is missing or out of date')
    .examples(
      'types -k config/crd -o src/kinds',
      'types -f crds.yaml --kind Site --enums=closed -o src/kinds --check',
      'types --from-cluster --group cert-manager.io -o src/kinds',
    )
    .handler(runTypes);
}

async function runTypes(flags: TypesFlags): Promise<void> {
  const { fromCluster = false, int64, enums, group: groups, kind: kinds } = flags;
  if (fromCluster === hasInput(flags)) throw new KeelsonError('types needs exactly one of -f, -k and --from-cluster');
  const source = await (fromCluster
    ? withClient(flags, (kube) => readSchemas(kube, { groups, onWarning: printWarning }))
    : readInput('types', flags));
  const files = generateTypes(source, { int64, enums, groups, kinds });
  if (Object.keys(files).length === 0) {
    throw new KeelsonError(
      fromCluster
        ? 'the cluster has no kinds but those of keelson/kinds; --group names any of those'
        : 'the input has no CustomResourceDefinition with a served version',
    );
  }
  const paths =
    flags.check === true ? outdatedTypes(flags.output, files) : writeGenerated(flags.output, files, printWarning);
  for (const path of paths) print(`${path}\n`);
  if (flags.check === true && paths.length > 0)
    throw new KeelsonError('the files listed are missing or out of date; run the same command without --check');
}
