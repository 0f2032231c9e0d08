import { KeelsonError } from '../core/errors.js';
import { scale } from '../operations/scale.js';
import { changeEach, type ChangeFlags } from './change-each.js';
import { Printer } from './output.js';
import { dryRunSuffix } from './run-flags.js';

interface ScaleFlags extends ChangeFlags {
  replicas: number;
  currentReplicas?: number;
  timeout?: number;
}

export async function runScale(words: string[], flags: ScaleFlags): Promise<void> {
  const { replicas, currentReplicas = -1 } = flags;
  if (replicas < 0) throw new KeelsonError('--replicas cannot be negative');
  const options = {
    replicas,
    currentReplicas: currentReplicas === -1 ? undefined : currentReplicas,
    resourceVersion: flags.resourceVersion || undefined,
    wait: Boolean(flags.timeout) && { timeoutMs: flags.timeout },
    dryRun: flags.dryRun === 'server',
    fieldManager: 'kubectl',
  };
  const printer = new Printer(flags);
  await changeEach('scale', words, flags, {
    async change({ object, kube }) {
      if (kube !== undefined) await scale(kube, object, options);
      // As with kubectl, this is the object from before.
      printer.object(object, `scaled${dryRunSuffix(flags)}`);
    },
    onNone() {
      throw new KeelsonError('no objects passed to scale');
    },
  });
}
