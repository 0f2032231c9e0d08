import { edit } from '../apply/edit.js';
import { checkInput } from '../apply/input.js';
import { placeItems } from '../apply/items.js';
import { describeProblem } from '../apply/outcome.js';
import type { Client } from '../client/client.js';
import { isKeelsonError, KeelsonError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { EditorFile } from './editor.js';
import { hasInput, type InputFlags, readInput } from './input.js';
import { print, printNote, printWarning } from './print.js';
import { type MergeFlags, validationOf } from './run-flags.js';
import { parseWanted, readSelection, resolveWanted } from './select.js';

interface EditFlags extends ConnectionFlags, InputFlags, Pick<MergeFlags, 'validate' | 'fieldManager'> {
  output?: 'yaml' | 'json';
  decode?: boolean;
  showManagedFields?: boolean;
  subresource?: string;
}

export async function runEdit(words: string[], flags: EditFlags): Promise<void> {
  if (words.length > 0 === hasInput(flags)) throw new KeelsonError('edit needs exactly one of -f, -k, and a type');
  await withClient(flags, async (kube) => {
    const objects = await readObjects(kube, words, flags);
    if (process.exitCode !== undefined) return;

    const { output: format = 'yaml', decode, showManagedFields, fieldManager, subresource } = flags;
    const file = new EditorFile(format);
    try {
      const outcomes = await edit(kube, objects, {
        format,
        decode,
        showManagedFields,
        fieldManager,
        subresource,
        fieldValidation: validationOf(flags),
        editor: (text) => file.edit(text),
        onOutcome: ({ object }) => print(`${qualifiedName(object)} edited\n`),
        onWarning: printWarning,
      });
      if (outcomes.length === 0) printNote('Edit cancelled, no changes made.');
    } catch (error) {
      if (file.isChanged) {
        throw isKeelsonError(error) ? new KeelsonError(`${error.message}; your text is kept in ${file.path}`) : error;
      }
      file.remove();
      throw error;
    }
    file.remove();
  });
}

async function readObjects(kube: Client, words: string[], flags: EditFlags): Promise<KubeObject[]> {
  if (words.length === 0) {
    const given = checkInput(await readInput('edit', flags), flags.selector);
    const items = await placeItems(kube, given, { isConfined: Boolean(flags.namespace), signal: kube.closed });
    const astray = items.find(({ refusal }) => refusal !== undefined);
    if (astray !== undefined) throw new KeelsonError(describeProblem(astray, astray.refusal!.message));
    return readSelection(kube, { named: items.map(({ target }) => target), kinds: [] }, flags);
  }
  const selection = await resolveWanted(kube, parseWanted(words, flags));
  if (flags.subresource !== undefined && selection.kinds.length > 0)
    throw new KeelsonError('--subresource needs a name');
  return readSelection(kube, selection, flags);
}
