import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';

import { ConfigError } from '../core/errors.js';

/**
 * The supervisor makes the folder, starts the programs that it is sent, and removes both when its standard input ends.
 * That happens however its parent goes, by Ctrl-C or SIGKILL too, so the library needs no signal handlers of its own.
 * It is text, and not a file, so that it survives a user's bundler.
 */
const SUPERVISOR = `
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const folder = fs.mkdtempSync(process.argv[1]);
const running = new Map();
const report = (message) => process.stdout.write(JSON.stringify(message) + '\\n');
async function end() {
  for (const { child } of running.values()) child.kill('SIGKILL');
  await Promise.all([...running.values()].map(({ ended }) => ended));
  fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  process.exit();
}
process.stdout.on('error', end);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, end);
require('node:readline').createInterface(process.stdin).on('close', end).on('line', (line) => {
  const { name, program, args, env } = JSON.parse(line);
  if (program === undefined) return void running.get(name)?.child.kill('SIGKILL');
  const log = fs.openSync(folder + '/' + name + '.log', 'a');
  const child = spawn(program, args, { env, stdio: ['ignore', log, log], windowsHide: true });
  child.on('error', (error) => fs.writeSync(log, error.message));
  const ended = new Promise((resolve) => child.on('close', (code) => resolve(report({ name, code }))));
  running.set(name, { child, ended });
});
report({ folder });
`;

/** Programs and a scratch folder that cannot outlive this process. It does not keep this process alive. */
export interface Supervisor {
  readonly folder: string;
  /** Starts a program, which logs to `NAME.log` in the folder. It resolves with the exit status when the program ends. */
  run(
    name: string,
    program: string,
    args: readonly string[],
    env: Record<string, string | undefined>,
  ): Promise<number | null>;
  /** Ends the program of that name at once. */
  kill(name: string): void;
  /** While held, the supervisor keeps this process alive. It starts out held. */
  hold(): void;
  letGo(): void;
  /** Resolves when the programs and the folder are gone. */
  stop(): Promise<void>;
}

/** `folderPrefix` is the folder's path, but for a random ending. */
export async function startSupervisor(folderPrefix: string): Promise<Supervisor> {
  const child = spawn(process.execPath, ['--input-type=commonjs', '-e', SUPERVISOR, '--', folderPrefix], {
    // Its own process group, so that Ctrl-C does not reach it or its programs.
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
    windowsHide: true,
    env: { ...process.env, NODE_OPTIONS: '' },
  });
  // Under Bun, the pipes are no sockets, and hold nothing.
  const handles = [child, child.stdin as Socket, child.stdout as Socket].filter((handle) => 'ref' in handle);
  const hold = (): void => handles.forEach((handle) => handle.ref());
  const ended = new Promise<void>((resolve) => child.once('close', () => resolve()).on('error', () => resolve()));
  const exits = new Map<string, (code: number | null) => void>();
  child.stdin.on('error', () => {});

  const folder = await new Promise<string>((resolve, reject) => {
    void ended.then(() => reject(new ConfigError(`cannot make a folder at ${folderPrefix}…`)));
    createInterface(child.stdout).on('line', (line) => {
      const message = JSON.parse(line) as { folder: string } | { name: string; code: number | null };
      if ('folder' in message) resolve(message.folder);
      else exits.get(message.name)?.(message.code);
    });
  });
  return {
    folder,
    run(name, program, args, env): Promise<number | null> {
      child.stdin.write(`${JSON.stringify({ name, program, args, env })}\n`);
      return Promise.race([new Promise<number | null>((resolve) => exits.set(name, resolve)), ended.then(() => null)]);
    },
    kill: (name): void => void child.stdin.write(`${JSON.stringify({ name })}\n`),
    hold,
    letGo(): void {
      for (const handle of handles) handle.unref();
    },
    stop(): Promise<void> {
      hold();
      child.stdin.end();
      return ended;
    },
  };
}
