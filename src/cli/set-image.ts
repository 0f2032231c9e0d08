import { KeelsonError } from '../core/errors.js';
import { checkImages, containerNamesOf, imagePatch } from '../operations/images.js';
import { patchLocally } from '../operations/patch-locally.js';
import { changeEach, type ChangeFlags, splitChanges, writeOptionsOf } from './change-each.js';
import { Printer } from './output.js';
import { dryRunSuffix } from './run-flags.js';

export async function runSetImage(words: string[], flags: ChangeFlags): Promise<void> {
  const { selecting, changes } = splitChanges(words);
  const images = changes.map((word) => /^([^=]+)=(.+)$/s.exec(word)?.slice(1) as [string, string] | undefined);
  if (images.length === 0 || !images.every((pair) => pair !== undefined))
    throw new KeelsonError('set image needs CONTAINER=IMAGE');
  if (images.length > 1 && images.some(([name]) => name === '*'))
    throw new KeelsonError('*=IMAGE cannot be combined with other containers');
  const printer = new Printer(flags, { keepsOrder: true });

  await changeEach('set image', selecting, flags, {
    async change({ object, kube }) {
      const names = ['*', ...containerNamesOf(object)];
      const strategic = imagePatch(object, Object.fromEntries(images.filter(([name]) => names.includes(name))));
      // kubectl prints nothing for an object that stays as it is, which would drop it from a pipeline.
      if (strategic !== undefined || (flags.local === true && printer.format !== undefined)) {
        const patch = { strategic: strategic ?? {} };
        const result =
          (await kube?.patch(object, { ...writeOptionsOf(flags), ...patch })) ?? patchLocally(object, patch);
        printer.object(result, `image updated${dryRunSuffix(flags)}`);
      }
      // As with kubectl, a name that is missing fails only after the others are set.
      checkImages(object, Object.fromEntries(images));
    },
  });
}
