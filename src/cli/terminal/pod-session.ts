// Connects this process's streams and terminal to an exec or attach session.
import { spawnSync } from 'node:child_process';

import { KeelsonError } from '../../core/errors.js';
import type { Session } from '../../pods/exec/session.js';
import { printNote, printStream } from './print.js';

/** What a shell reports of a program that SIGPIPE has ended. */
const BROKEN_PIPE = 141;

/** Pipes the session's streams until it ends, and makes its exit code that of this process. */
export async function joinSession(
  session: Session,
  { stdin, tty }: { stdin: boolean | undefined; tty: boolean },
): Promise<void> {
  const pass = async (): Promise<number | undefined> => {
    if (stdin === true) {
      const fail = (cause: Error): unknown =>
        session.stdin.destroy(new KeelsonError(`cannot read the input: ${cause.message}`));
      process.stdin.on('error', fail).pipe(session.stdin);
    }
    const outputs = [printStream(session.stdout, process.stdout), printStream(session.stderr, process.stderr)];
    const outcomes = await Promise.allSettled(outputs);
    return outcomes.some((each) => each.status === 'fulfilled' && !each.value) ? undefined : session.exitCode;
  };
  try {
    const exitCode = await (tty ? withRawTerminal(session, pass) : pass());
    if (exitCode) printNote(`command terminated with exit code ${exitCode}`);
    if (exitCode !== 0) process.exitCode = exitCode ?? process.exitCode ?? BROKEN_PIPE;
  } finally {
    if (stdin === true) process.stdin.destroy();
  }
}

/** Puts the terminal in raw mode while `work` runs, and tells the session of each change of size. */
async function withRawTerminal<Result>(session: Session, work: () => Promise<Result>): Promise<Result> {
  const { stdin, stdout } = process;
  const resize = (): void => {
    if (stdout.isTTY) session.resize(stdout);
  };
  stdin.setRawMode(true);
  // Node's raw mode still adds a carriage return to each line feed, which misplaces the cursor of a full-screen program.
  // Leaving raw mode undoes this too.
  if (process.platform !== 'win32') spawnSync('stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
  stdout.on('resize', resize);
  resize();
  try {
    return await work();
  } finally {
    stdout.off('resize', resize);
    stdin.setRawMode(false);
  }
}
