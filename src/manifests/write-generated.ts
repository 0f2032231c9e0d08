import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { GENERATED_HEADER } from '../codegen/generate.js';
import { ManifestError } from '../core/errors.js';
import { replaceFiles } from '../files/replace-files.js';
import { accessing, fileError } from './read-file.js';

/**
 * Writes the output of `codegen/` into a folder, and gives the paths. If any would overwrite a file that keelson did
 * not generate, none is written. `onWarning` is told of the kinds that a file had, and no longer has.
 */
export function writeGenerated(
  folder: string,
  files: Record<string, string>,
  onWarning: (message: string) => void,
): string[] {
  const planned = Object.entries(files).map(([name, text]) => {
    const file = join(folder, name);
    const old = textOf(file);
    // Search the whole file, since a user may have put a licence or a lint directive above the header.
    if (old?.includes(GENERATED_HEADER) === false)
      throw new ManifestError('this file was not generated, so it stays', { file });
    const kinds = new Set(kindsIn(text));
    return { file, text, isCurrent: old === text, removed: kindsIn(old).filter((kind) => !kinds.has(kind)) };
  });
  const changed = new Map(planned.filter(({ isCurrent }) => !isCurrent).map(({ file, text }) => [file, text]));
  for (const file of changed.keys()) accessing(file, () => mkdirSync(dirname(file), { recursive: true }));
  replaceFiles(changed, { errorOf: fileError });
  for (const { file, removed } of planned)
    if (removed.length > 0)
      onWarning(`removed ${removed.join(', ')} from ${file}; one run must cover all the kinds of a file`);
  return planned.map(({ file }) => file);
}

/** A generated file's only values are its kinds. */
function kindsIn(text: string = ''): string[] {
  return text.match(/(?<=^export const )[\w$]+/gm) ?? [];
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
