// kubectl's KUBECTL_EXTERNAL_DIFF.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import type { Change } from '../../apply/outcome.js';
import { accessing } from '../../manifests/read-file.js';
import { runInteractively } from './run-interactively.js';

const LONGEST_FILE_NAME = 240;

/** Runs a command on two folders that hold the objects before and after, as kubectl does, and gives its exit status. */
export async function runExternalDiff(command: string, changes: readonly Change[]): Promise<number> {
  const folder = accessing(tmpdir(), () => mkdtempSync(join(tmpdir(), 'keelson-diff-')));
  try {
    const [live, merged] = [join(folder, 'LIVE'), join(folder, 'MERGED')];
    accessing(folder, () => {
      for (const side of [live, merged]) mkdirSync(side);
      for (const [index, { fileName, before, after }] of changes.entries()) {
        const name =
          fileName.length > LONGEST_FILE_NAME ? `${fileName.slice(0, LONGEST_FILE_NAME)}~${index}` : fileName;
        writeFileSync(join(live, name), before);
        writeFileSync(join(merged, name), after);
      }
    });
    const [program = '', ...args] = command.split(/ +/);
    // kubectl puts the folders first.
    return await runInteractively(program, [live, merged, ...args]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
