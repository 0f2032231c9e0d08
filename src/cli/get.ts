import { KeelsonError } from '../core/errors.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { type OutputFlags, printObjects } from './output.js';
import { parseWanted, readSelection, resolveWanted, type SelectFlags } from './select.js';

export async function runGet(words: string[], flags: ConnectionFlags & OutputFlags & SelectFlags): Promise<void> {
  if (flags.output === undefined) throw new KeelsonError('get needs -o json, -o yaml or -o name');
  const wanted = parseWanted(words, flags);
  await withClient(flags, async (kube) => {
    const selection = await resolveWanted(kube, wanted);
    const objects = await readSelection(kube, selection, flags);
    printObjects(objects, flags, selection.named.length === 1 ? undefined : { resourceVersion: '' });
  });
}
