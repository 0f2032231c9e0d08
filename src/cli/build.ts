import { KeelsonError } from '../core/errors.js';
import { build } from '../manifests/build.js';
import { writeDocuments } from '../yaml/stringify.js';
import type { ConnectionFlags } from './connect.js';
import { print, printWarning } from './print.js';

export async function runBuild(folder: string, flags: ConnectionFlags): Promise<void> {
  const misplaced = (['kubeconfig', 'context', 'namespace'] as const).find((flag) => flags[flag] !== undefined);
  if (misplaced !== undefined) throw new KeelsonError(`build uses no cluster, so it does not take --${misplaced}`);
  const { objects, warnings } = await build(folder);
  for (const { message } of warnings) printWarning(message);
  print(writeDocuments(objects));
}
