import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { fileURLToPath } from 'node:url';

const ON_PTY = fileURLToPath(new URL('on-pty.py', import.meta.url));

/** A folder to run local processes in, and a log. It emits `output`, with a stream's name and bytes, and `stop`. */
export class Container extends EventEmitter {
  entries = [];
  previousEntries;
  isRunning = true;
  /** Each size that a terminal was given. */
  sizes = [];
  /** The container's main process, if it has one. */
  main;

  /** Only with `hasPty` is a terminal real, which needs python3. */
  constructor({ folder, env, hasPty }) {
    super();
    this.setMaxListeners(0);
    Object.assign(this, { folder, env, hasPty });
  }

  spawn(command, tty) {
    const [program, ...args] = tty && this.hasPty ? ['python3', ON_PTY, ...command] : command;
    const stdio = Array.from({ length: tty && this.hasPty ? 4 : 3 }, () => 'pipe');
    const child = spawn(program, args, { cwd: this.folder, env: { ...process.env, ...this.env }, stdio });
    for (const stream of child.stdio) stream.on('error', () => {});
    return child;
  }

  start({ command, tty }) {
    this.main = this.spawn(command, tty).once('close', () => this.stop());
    for (const name of ['stdout', 'stderr']) this.main[name].on('data', (bytes) => this.write(bytes, name));
  }

  write(text, stream = 'stdout', time = new Date()) {
    const lines = Buffer.from(text)
      .toString('latin1')
      .match(/[^\n]*\n|[^\n]+/g);
    this.entries.push(...lines.map((line) => ({ time, bytes: Buffer.from(line, 'latin1') })));
    this.emit('output', stream, Buffer.from(text));
  }

  stop() {
    this.main?.kill('SIGKILL');
    this.isRunning = false;
    this.emit('stop');
  }

  restart() {
    this.stop();
    Object.assign(this, { previousEntries: this.entries, entries: [], isRunning: true });
  }

  serveLog(query, response) {
    const isOn = (name) => query.get(name) === 'true';
    const entries = isOn('previous') ? this.previousEntries : this.entries;
    if (entries === undefined) return void response.writeHead(400).end('previous terminated container not found');
    const since = query.has('sinceSeconds')
      ? Date.now() - 1000 * query.get('sinceSeconds')
      : Date.parse(query.get('sinceTime'));
    let next = query.has('tailLines') ? Math.max(0, entries.length - query.get('tailLines')) : 0;
    let room = Number(query.get('limitBytes') ?? Infinity);
    let isNewLine = true;
    const send = () => {
      for (const { time, bytes } of entries.slice(next).filter((entry) => !(entry.time < since))) {
        const stamp = isOn('timestamps') && isNewLine ? time.toISOString().replace('Z', '000000Z ') : '';
        const line = Buffer.concat([Buffer.from(stamp), bytes]).subarray(0, room);
        room -= line.length;
        isNewLine = bytes.at(-1) === 10;
        response.write(line);
      }
      next = entries.length;
      if (room === 0 || !isOn('follow') || isOn('previous') || !this.isRunning) {
        leave();
        response.end();
      }
    };
    const leave = () => this.off('output', send).off('stop', send);
    this.on('output', send).on('stop', send);
    response.once('close', leave).writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
    send();
  }
}
