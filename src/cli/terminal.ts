import { spawnSync } from 'node:child_process';

import type { Session } from '../pods/exec/session.js';

/** Gives the keyboard and the screen to a session's terminal, for as long as `work` takes. */
export async function withRawTerminal<Result>(session: Session, work: () => Promise<Result>): Promise<Result> {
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
