import type { Patch } from '../client/options.js';
import { KeelsonError } from '../core/errors.js';
import { isJsonObject, jsonEqual } from '../core/json/data.js';
import type { KubeObject } from '../core/object.js';
import { readAnyFile } from '../manifests/read-file.js';
import { patchLocally } from '../operations/patch-locally.js';
import { parse } from '../yaml/parse.js';
import { changeEach, type ChangeFlags, writeOptionsOf } from './change-each.js';
import { Printer } from './output.js';
import { printWarning } from './print.js';

interface PatchFlags extends ChangeFlags {
  patch?: string;
  patchFile?: string;
  type: 'json' | 'merge' | 'strategic';
}

export async function runPatch(words: string[], flags: PatchFlags): Promise<void> {
  const patch = await readPatch(flags);
  const printer = new Printer(flags);
  const subresource = flags.subresource || undefined;
  await changeEach('patch', words, flags, {
    async change({ object, target, kube }) {
      // A file only names the object, so the uid that counts is the one that was read.
      const { uid, resourceVersion } = object.metadata;
      const read = { ...target, metadata: { ...target.metadata, uid, resourceVersion } };
      const after =
        (await kube?.patch<KubeObject>(read, { ...writeOptionsOf(flags), subresource, ...patch })) ??
        patchLocally(object, patch);
      printer.object(after, jsonEqual(object, after) ? 'patched (no change)' : 'patched');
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
