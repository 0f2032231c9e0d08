import type { Patch } from '../../../client/options.js';
import { KeelsonError } from '../../../core/errors.js';
import { isJsonObject, jsonEqual } from '../../../core/json/data.js';
import type { KubeObject } from '../../../core/object.js';
import { readAnyFile } from '../../../manifests/read-file.js';
import { patchLocally } from '../../../operations/patch-locally.js';
import { parse } from '../../../yaml/parse.js';
import { subresource } from '../../flags/common.js';
import { files } from '../../flags/input.js';
import { RESOURCE_ARGS } from '../../flags/selection.js';
import { oneOf, shortFlagValue } from '../../flags/values.js';
import { ObjectPrinter } from '../../printers/object.js';
import { print, printWarning } from '../../terminal/print.js';
import type { Verb } from '../../verb.js';
import { changeEach, type ChangeFlags, changing, writeOptionsOf } from './change-each.js';

interface PatchFlags extends ChangeFlags {
  patch?: string;
  patchFile?: string;
  type: 'json' | 'merge' | 'strategic';
}

export function define(verb: Verb): void {
  verb
    .flags(files(), changing('kubectl-patch'), subresource())
    .argument('[what...]', RESOURCE_ARGS)
    .completes('resources')
    .option('-p, --patch <patch>', 'the patch, as JSON or YAML', shortFlagValue)
    .option('--patch-file <file>', 'a file with the patch')
    .option(
      '--type <type>',
      'strategic, merge or json',
      (type) => oneOf(['strategic', 'merge', 'json'])(type.toLowerCase()),
      'strategic',
    )
    .examples(`patch deploy web -p '{"spec":{"paused":true}}'`, 'patch widget w --type=merge --patch-file=patch.yaml')
    .handler(runPatch);
}

async function runPatch(flags: PatchFlags, words: string[]): Promise<void> {
  const patch = await readPatch(flags);
  const printer = new ObjectPrinter(flags);
  const subresource = flags.subresource || undefined;
  await changeEach('patch', words, flags, {
    async change({ object, target, kube }) {
      // With -f the file only names the object, so the patch is for the uid that was just read.
      const { uid, resourceVersion } = object.metadata;
      const read = { ...target, metadata: { ...target.metadata, uid, resourceVersion } };
      const after =
        (await kube?.patch<KubeObject>(read, { ...writeOptionsOf(flags), subresource, ...patch })) ??
        patchLocally(object, patch);
      print(printer.formatObject(after, jsonEqual(object, after) ? 'patched (no change)' : 'patched'));
    },
    onNone() {
      throw new KeelsonError('no objects passed to patch');
    },
  });
}

async function readPatch({ patch, patchFile, type }: PatchFlags): Promise<Patch> {
  if (!patch === !patchFile) throw new KeelsonError('patch needs exactly one of -p and --patch-file');
  const options = {
    file: patchFile || '--patch',
    onWarning: ({ message }: { message: string }) => printWarning(message),
  };
  const body = parse(patch || (await readAnyFile(patchFile!)), options);
  if (type === 'json' ? !Array.isArray(body) : !isJsonObject(body)) {
    const hint = Array.isArray(body) ? '; a list of operations needs --type=json' : '';
    throw new KeelsonError(`a ${type} patch must be a ${type === 'json' ? 'list of operations' : `mapping${hint}`}`);
  }
  return { [type]: body } as unknown as Patch;
}
