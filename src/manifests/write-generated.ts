import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { GENERATED_HEADER } from '../codegen/generate.js';
import { ManifestError } from '../core/errors.js';
import { replaceFiles } from '../files/replace-files.js';
import { accessing, fileError } from './read-file.js';

/**
 * Writes the output of `codegen/` into a folder, and gives the paths. If any would overwrite a file that keelson did
 * not generate, none is written.
 */
export function writeGenerated(folder: string, files: Record<string, string>): string[] {
  const planned = Object.entries(files).map(([name, text]) => {
    const file = join(folder, name);
    const old = textOf(file);
    // Search the whole file, since a user may have put a licence or a lint directive above the header.
    if (old?.includes(GENERATED_HEADER) === false)
      throw new ManifestError('this file was not generated, so it stays', { file });
    return { file, text, isCurrent: old === text };
  });
  const changed = new Map(planned.filter(({ isCurrent }) => !isCurrent).map(({ file, text }) => [file, text]));
  for (const file of changed.keys()) accessing(file, () => mkdirSync(dirname(file), { recursive: true }));
  replaceFiles(changed, { errorOf: fileError });
  return planned.map(({ file }) => file);
}

/**
 * The paths of the files from `generateTypes` that a folder lacks, or holds with other content. Line ends do not count,
 * and nor does text above a file's header, such as a licence.
 */
export function outdatedTypes(folder: string, files: Record<string, string>): string[] {
  const isCurrent = (name: string): boolean =>
    textOf(join(folder, name))?.replaceAll('\r\n', '\n').endsWith(files[name]!) === true;
  return Object.keys(files).flatMap((name) => (isCurrent(name) ? [] : [join(folder, name)]));
}

function textOf(file: string): string | undefined {
  return existsSync(file) ? accessing(file, () => readFileSync(file, 'utf8')) : undefined;
}
