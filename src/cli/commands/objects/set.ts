import { KeelsonError } from '../../../core/errors.js';
import { imagePatch } from '../../../operations/images.js';
import { patchLocally } from '../../../operations/patch-locally.js';
import { input } from '../../flags/input.js';
import { all, RESOURCE_ARGS } from '../../flags/selection.js';
import { dryRunSuffix } from '../../flags/write.js';
import { ObjectPrinter } from '../../printers/object.js';
import { print } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';
import { changeEach, type ChangeFlags, changing, splitChanges, writeOptionsOf } from './change-each.js';

export function define(verb: Verb): void {
  verb.examples('set image deploy/web app=shop:2');
  verb
    .subcommand('image', 'give containers other images')
    .flags(input(), all(), changing('kubectl-set'))
    .argument('[words...]', `${RESOURCE_ARGS}; then CONTAINER=IMAGE, where * is every container`)
    .completes('resources')
    .examples('set image deploy/web app=shop:2', 'set image -f web.yaml app=shop:2 --local -o yaml')
    .handler(runSetImage);
}

async function runSetImage(flags: ChangeFlags, words: string[]): Promise<void> {
  const { selecting, changes } = splitChanges(words);
  const images = changes.map((word) => /^([^=]+)=(.+)$/s.exec(word)?.slice(1) as [string, string] | undefined);
  if (images.length === 0 || !images.every((pair) => pair !== undefined))
    throw new KeelsonError('set image needs CONTAINER=IMAGE');
  if (images.length > 1 && images.some(([name]) => name === '*'))
    throw new KeelsonError('*=IMAGE cannot be combined with other containers');
  const printer = new ObjectPrinter(flags, { keepsOrder: true });

  await changeEach('set image', selecting, flags, {
    async change({ object, kube }) {
      const missing: KeelsonError[] = [];
      const strategic = imagePatch(object, Object.fromEntries(images), { onMissing: (error) => missing.push(error) });
      // kubectl prints nothing for an unchanged object. With --local -o, keelson does, so that a pipeline keeps it.
      if (strategic !== undefined || (flags.local === true && printer.format !== undefined)) {
        const patch = { strategic: strategic ?? {} };
        const result =
          (await kube?.patch(object, { ...writeOptionsOf(flags), ...patch })) ?? patchLocally(object, patch);
        print(printer.formatObject(result, `image updated${dryRunSuffix(flags)}`));
      }
      // As with kubectl, a missing container is an error only after the others have their images.
      if (missing[0] !== undefined) throw missing[0];
    },
  });
}
