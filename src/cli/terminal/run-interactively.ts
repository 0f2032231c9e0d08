import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';

import { KeelsonError } from '../../core/errors.js';
import { describeFileError } from '../../core/system-error.js';

/** Hands the terminal to a program, and gives its exit status. Meanwhile Ctrl-C affects only that program. */
export async function runInteractively(program: string, args: string[], options: SpawnOptions = {}): Promise<number> {
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  const ending = once(spawn(program, args, { stdio: 'inherit', ...options }), 'exit')
    .catch((cause: unknown) => {
      throw new KeelsonError(`cannot run ${program}: ${describeFileError(cause)}`, { cause });
    })
    .finally(() => process.off('SIGINT', ignore));
  const [status, signal] = (await ending) as [number | null, string | null];
  if (status === null) throw new KeelsonError(`${program} was ended by ${signal}`);
  return status;
}
