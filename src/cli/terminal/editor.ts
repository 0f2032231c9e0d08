// Opens the user's editor for `edit`.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

import { isBlank } from '../../apply/edit/edit.js';
import { KeelsonError } from '../../core/errors.js';
import { decodeText } from '../../core/text.js';
import { accessing } from '../../manifests/read-file.js';
import { runInteractively } from './run-interactively.js';

const IS_WINDOWS = process.platform === 'win32';

/** The temporary file that the editor opens. Only this user can read it. */
export class EditorFile {
  readonly path: string;
  #firstText: string | undefined;

  constructor(extension: string) {
    const folder = accessing(tmpdir(), () => mkdtempSync(join(tmpdir(), 'keelson-edit-')));
    this.path = join(folder, `edit.${extension}`);
  }

  /** Whether the user has changed the file, so that it is worth keeping. */
  get isChanged(): boolean {
    try {
      return this.#firstText !== undefined && readFileSync(this.path, 'utf8') !== this.#firstText;
    } catch {
      return false;
    }
  }

  async edit(text: string): Promise<string> {
    this.#firstText ??= text;
    accessing(this.path, () => writeFileSync(this.path, text, { mode: 0o600 }));
    const status = await openEditor(this.path);
    if (status !== 0) throw new KeelsonError(`the editor exited with status ${status}`);
    const saved = accessing(this.path, () => readFileSync(this.path));
    const savedText = decodeText(saved, this.path);
    // Emptying the file cancels the edit, but what was written in an earlier round is still worth keeping.
    if (isBlank(savedText)) accessing(this.path, () => writeFileSync(this.path, text));
    return savedText;
  }

  remove(): void {
    rmSync(dirname(this.path), { recursive: true, force: true });
  }
}

/** As with kubectl, the command goes through a shell only if it has both a space and a quote or backslash. */
function openEditor(file: string): Promise<number> {
  const { KUBE_EDITOR, EDITOR, SHELL } = process.env;
  const command = (KUBE_EDITOR || EDITOR || (IS_WINDOWS ? 'notepad' : 'vi')).trim();
  const env = { ...process.env, KEELSON_FILE: file };
  // Windows starts an editor such as `code`, which is a batch file, only through its shell.
  if (IS_WINDOWS) return runInteractively(`${command} "%KEELSON_FILE%"`, [], { shell: true, env });
  if (command.includes(' ') && /["'\\]/.test(command)) {
    return runInteractively(SHELL || '/bin/sh', ['-c', `${command} "$KEELSON_FILE"`], { env });
  }
  const [program = '', ...args] = command.split(/ +/);
  return runInteractively(program, [...args, file]);
}
