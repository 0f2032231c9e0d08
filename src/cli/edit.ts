import { editAsRead } from '../apply/edit/edit.js';
import type { Editable } from '../apply/edit/save-edit.js';
import { isKeelsonError, KeelsonError } from '../core/errors.js';
import { qualifiedName } from '../core/kind.js';
import type { KubeObject } from '../core/object.js';
import { type ConnectionFlags, withClient } from './connect.js';
import { EditorFile } from './editor.js';
import type { Format } from './flags.js';
import { hasPrintedError, print, printNote, printWarning } from './print.js';
import { listOptionsOf, readEach } from './read-selection.js';
import { type MergeFlags, validationOf } from './run-flags.js';
import { parseSelection, type SelectFlags } from './select.js';

interface EditFlags extends ConnectionFlags, SelectFlags, Pick<MergeFlags, 'validate' | 'fieldManager'> {
  output?: Format;
  decode?: boolean;
  showManagedFields?: boolean;
}

export async function runEdit(words: string[], flags: EditFlags): Promise<void> {
  const select = await parseSelection('edit', words, flags);
  await withClient(flags, async (kube) => {
    const subresource = flags.subresource || undefined;
    const found = await readEach<Editable[]>(await select(kube), flags, {
      one: async (target) => [{ target, live: await kube.get<KubeObject>(target, { subresource }) }],
      all: async (kind) => (await kube.list(kind, listOptionsOf(flags))).items.map((live) => ({ target: live, live })),
    });
    if (hasPrintedError()) return;

    const format = flags.output?.name === 'json' ? 'json' : 'yaml';
    const { decode, showManagedFields, fieldManager } = flags;
    const file = new EditorFile(format);
    try {
      const outcomes = await editAsRead(kube, found.flat(), {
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
