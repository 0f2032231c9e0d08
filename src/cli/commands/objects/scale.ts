import { KeelsonError } from '../../../core/errors.js';
import { scale } from '../../../operations/scale.js';
import { input } from '../../flags/input.js';
import { printing } from '../../flags/output.js';
import { all, RESOURCE_ARGS } from '../../flags/selection.js';
import { duration, integer } from '../../flags/values.js';
import { dryRun, dryRunSuffix } from '../../flags/write.js';
import { ObjectPrinter } from '../../printers/object.js';
import { print } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';
import { changeEach, type ChangeFlags, resourceVersion } from './change-each.js';

interface ScaleFlags extends ChangeFlags {
  replicas: number;
  currentReplicas?: number;
  timeout?: number;
}

export function define(verb: Verb): void {
  verb
    .flags(input(), all(), dryRun(), printing(), resourceVersion())
    .argument('[what...]', RESOURCE_ARGS)
    .completes('resources')
    .requiredOption('--replicas <count>', 'the new number', integer)
    .option('--current-replicas <count>', 'refuse unless this is the number now', integer)
    .option('--timeout <duration>', 'wait this long for the replicas to come or go (default: no waiting)', duration)
    .examples('scale deploy/web --replicas=3', 'scale sts --all --replicas=0 --timeout=2m')
    .handler(runScale);
}

async function runScale(flags: ScaleFlags, words: string[]): Promise<void> {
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
  const printer = new ObjectPrinter(flags);
  await changeEach('scale', words, flags, {
    async change({ object, kube }) {
      if (kube !== undefined) await scale(kube, object, options);
      // Like kubectl, this prints the object as it was before the scaling.
      print(printer.formatObject(object, `scaled${dryRunSuffix(flags)}`));
    },
    onNone() {
      throw new KeelsonError('no objects passed to scale');
    },
  });
}
