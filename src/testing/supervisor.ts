import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';

import { ConfigError } from '../core/errors.js';

/**
 * The source of the supervisor process. It makes a scratch folder and starts the programs that its parent sends it.
 * When its standard input ends, it kills them and removes the folder. That input ends however the parent exits, by
 * Ctrl-C or SIGKILL too, so the library needs no signal handlers of its own. The source is a string, not a file, so
 * that it survives a user's bundler.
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

/** A handle on a supervisor process, whose programs and scratch folder cannot outlive this process. */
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
  /**
   * As with a Node timer, `ref` has the supervisor keep this process alive, as it does at first, and `unref` undoes
   * that.
   */
  ref(): void;
  unref(): void;
  /** Resolves when the programs and the folder are gone. */
  stop(): Promise<void>;
}

/** Starts a supervisor. Its scratch folder is named `folderPrefix` plus a random ending. */
export async function startSupervisor(folderPrefix: string): Promise<Supervisor> {
  const child = spawn(process.execPath, ['--input-type=commonjs', '-e', SUPERVISOR, '--', folderPrefix], {
    // The supervisor gets a process group of its own, so that Ctrl-C reaches neither it nor its programs.
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
    windowsHide: true,
    env: { ...process.env, NODE_OPTIONS: '' },
  });
  // Under Bun the pipes are not sockets: they have no `ref`, and do not keep the process alive.
  const handles = [child, child.stdin as Socket, child.stdout as Socket].filter((handle) => 'ref' in handle);
  const ref = (): void => handles.forEach((handle) => handle.ref());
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
    ref,
    unref(): void {
      for (const handle of handles) handle.unref();
    },
    stop(): Promise<void> {
      ref();
      child.stdin.end();
      return ended;
    },
  };
}
