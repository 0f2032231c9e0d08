// What the subcommands of create share: each makes one object from its flags, which is then created and printed.
import { LAST_APPLIED } from '../../../apply/client-side/last-applied.js';
import { KeelsonError } from '../../../core/errors.js';
import type { Json } from '../../../core/json/data.js';
import { stringifyOrderedGoJson } from '../../../core/json/stringify-json.js';
import type { InputBase, KubeObjectInput } from '../../../core/object.js';
import type { ConfigNaming } from '../../../operations/config-objects.js';
import { withClient } from '../../connect.js';
import { hasInput } from '../../flags/input.js';
import type { CreateFlags } from '../../flags/manifests.js';
import { dryRunSuffix, validationOf } from '../../flags/write.js';
import { ObjectPrinter } from '../../printers/object.js';
import { print } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';

/** Makes the object from the NAME argument and the flags. */
type Maker<Flags> = (naming: ConfigNaming, flags: Flags) => InputBase | Promise<InputBase>;

export interface CreateOneFlags extends CreateFlags {
  appendHash?: boolean;
}

/** Gives a subcommand of create its NAME argument and its handler. */
export function createsOne<Flags extends CreateOneFlags>(verb: Verb, make: Maker<Flags>): Verb {
  return verb.argument('<name>').handler((flags: Flags, [name]) => createOne(name!, flags, make));
}

async function createOne<Flags extends CreateOneFlags>(name: string, flags: Flags, make: Maker<Flags>): Promise<void> {
  if (hasInput(flags) || flags.recursive === true || flags.selector || flags.raw !== undefined)
    throw new KeelsonError('-f, -k, -R, -l and --raw go with create alone, and not with a kind');
  if (name === '') throw new KeelsonError('a name is empty');
  const printer = new ObjectPrinter(flags, { keepsOrder: true });
  const made = await make({ name, namespace: flags.namespace || undefined, appendHash: flags.appendHash }, flags);
  if (flags.saveConfig === true)
    made.metadata.annotations = { [LAST_APPLIED]: `${stringifyOrderedGoJson(made as unknown as Json)}\n` };

  const { dryRun, fieldManager = 'kubectl-create' } = flags;
  const write = { dryRun: dryRun === 'server', fieldManager, fieldValidation: validationOf(flags) };
  const object =
    dryRun === 'client' ? made : await withClient(flags, (kube) => kube.create(made as KubeObjectInput, write));
  print(printer.formatObject(object, `created${dryRunSuffix(flags)}`));
}
