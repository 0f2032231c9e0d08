import { chmodSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { ManifestError } from '../core/errors.js';
import { splitApiVersion } from '../core/kind.js';
import type { BuiltYaml } from '../kustomize/build.js';
import { accessing } from './read-file.js';

/** Writes a build to a file or, if the path is a folder, each object to a file there under kustomize's name for it. */
export function writeBuild(built: BuiltYaml, path: string): void {
  const isFolder = accessing(path, () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() === true;
  replaceFiles(isFolder ? filesOf(built, path) : new Map([[path, built.text]]));
}

function filesOf({ documents }: BuiltYaml, folder: string): Map<string, string> {
  const spansNamespaces = new Set(documents.flatMap(({ namespace }) => namespace ?? [])).size > 1;
  const files = new Map<string, string>();
  for (const { apiVersion, kind, name, namespace, text } of documents) {
    const { group, version } = splitApiVersion(apiVersion);
    const type = [spansNamespaces && namespace, group, version, kind].filter(Boolean).join('_');
    // A name may hold a slash, which must not lead out of the folder.
    const file = join(folder, `${type}_${name}.yaml`.toLowerCase().replace(/[/\\\0]/g, encodeURIComponent));
    if (files.has(file)) throw new ManifestError('two objects would be written to this one file', { file });
    files.set(file, text);
  }
  return files;
}

/** Writes every file beside its place before it moves any in, so that a failure leaves them all as they were. */
export function replaceFiles(files: ReadonlyMap<string, string | Uint8Array>): void {
  const staged: [temporary: string, target: string, file: string][] = [];
  try {
    for (const [file, content] of files) {
      accessing(file, () => {
        const old = statSync(file, { throwIfNoEntry: false });
        // A device or a pipe, such as /dev/stdout, is written to and not replaced.
        if (old?.isFile() === false) return writeFileSync(file, content);
        const target = old === undefined ? file : realpathSync(file);
        // The target's own name may be as long as a name can be.
        const temporary = join(dirname(target), `.keelson-${process.pid}-${staged.length}.tmp`);
        writeFileSync(temporary, content, { flag: 'wx', mode: old?.mode ?? 0o666 });
        staged.push([temporary, target, file]);
        return old && chmodSync(temporary, old.mode);
      });
    }
    for (const [temporary, target, file] of staged) accessing(file, () => renameSync(temporary, target));
  } finally {
    for (const [temporary] of staged) rmSync(temporary, { force: true });
  }
}
