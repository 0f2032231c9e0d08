import { chmodSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { accessing } from './read-file.js';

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
