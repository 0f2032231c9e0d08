// `kustomize build --output`.
import { statSync } from 'node:fs';
import { join } from 'node:path';

import { ManifestError } from '../core/errors.js';
import { splitApiVersion } from '../core/kind.js';
import { replaceFiles } from '../files/replace-files.js';
import type { BuiltYaml } from '../kustomize/build.js';
import { accessing, fileError } from './read-file.js';

/**
 * Characters to escape in a file name. A slash could lead out of the folder. Windows forbids several more, among them
 * the colon that RBAC names often have.
 */
const NOT_IN_FILE_NAMES = process.platform === 'win32' ? /[/\\\0<>:"|?*]/g : /[/\\\0]/g;

/** Writes a build to a file. If the path is a folder, each object gets its own file there, named as by kustomize. */
export function writeBuild(built: BuiltYaml, path: string): void {
  const isFolder = accessing(path, () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() === true;
  replaceFiles(isFolder ? filesOf(built, path) : new Map([[path, built.text]]), { errorOf: fileError });
}

function filesOf({ documents }: BuiltYaml, folder: string): Map<string, string> {
  const spansNamespaces = new Set(documents.flatMap(({ namespace }) => namespace ?? [])).size > 1;
  const files = new Map<string, string>();
  for (const { apiVersion, kind, name, namespace, text } of documents) {
    const { group, version } = splitApiVersion(apiVersion);
    const type = [spansNamespaces && namespace, group, version, kind].filter(Boolean).join('_');
    const file = join(folder, `${type}_${name}.yaml`.toLowerCase().replace(NOT_IN_FILE_NAMES, percentEncoded));
    if (files.has(file)) throw new ManifestError('two objects would be written to this one file', { file });
    files.set(file, text);
  }
  return files;
}

function percentEncoded(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}
