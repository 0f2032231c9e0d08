import { chmodSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { ManifestError } from '../core/errors.js';
import { splitApiVersion } from '../core/kind.js';
import type { KubeObjectInput } from '../core/object.js';
import type { BuiltYaml } from '../kustomize/build.js';
import { BUILT_IN_KINDS } from '../kustomize/tables/built-in-kinds.js';
import { accessing } from './read-file.js';

/** Writes a build to a file or, if the path is a folder, each object to a file there under kustomize's name for it. */
export function writeBuild({ text, documents, objects }: BuiltYaml, path: string): void {
  if (accessing(path, () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() !== true)
    return replaceFiles(new Map([[path, text]]));

  const namespaces = objects.map(({ apiVersion, kind, metadata }) =>
    BUILT_IN_KINDS.get(`${apiVersion} ${kind}`)?.clusterScoped === true ? '' : String(metadata.namespace || 'default'),
  );
  const spansNamespaces = new Set(namespaces.filter((namespace) => namespace !== '')).size > 1;
  const files = new Map<string, string>();
  objects.forEach((object, index) => {
    const file = join(path, fileNameOf(object, spansNamespaces ? namespaces[index]! : ''));
    if (files.has(file)) throw new ManifestError('two objects would be written to this one file', { file });
    files.set(file, documents[index]!);
  });
  return replaceFiles(files);
}

/** A name may hold a slash, which must not lead out of the folder. */
function fileNameOf({ apiVersion, kind, metadata }: KubeObjectInput, namespace: string): string {
  const { group, version } = splitApiVersion(String(apiVersion ?? ''));
  const type = [namespace, group, version, kind].filter((part) => part !== '').join('_');
  return `${type}_${metadata.name}.yaml`.toLowerCase().replace(/[/\\\0]/g, encodeURIComponent);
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
        const temporary = `${target}.${process.pid}.tmp`;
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
