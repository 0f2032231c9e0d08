// What a container runtime does with the streams of an exec, an attach or a forwarded port.
import { connect } from 'node:net';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';

const SUCCESS = { metadata: {}, status: 'Success' };

export function serveExec(container, command, tty, wire) {
  const child = container.spawn(command, tty);
  let status;
  child.once('error', ({ code }) => {
    const message = `Internal error occurred: error executing command in container: exec: "${command[0]}": ${code}`;
    status = { metadata: {}, status: 'Failure', reason: 'InternalError', code: 500, message };
  });
  if (wire.stdin) wire.stdin.pipe(child.stdin).on('error', () => wire.stdin.resume());
  else child.stdin.end();
  child.stdout.pipe(wire.stdout, { end: false });
  child.stderr.pipe(wire.stderr ?? wire.stdout, { end: false });
  followSizes(container, child, wire);
  // A runtime sends no signal when the client leaves. It only closes the pipes.
  wire.socket.once('close', () => child.stdio.forEach((stream) => stream.destroy()));
  child.once('close', (code, signal) => void finish(wire, status ?? statusOf(code ?? 128 + constants.signals[signal])));
}

export function serveAttach(container, wire) {
  const pass = (name, bytes) => (wire[name] ?? wire.stdout).write(bytes);
  const stop = () => (container.off('output', pass), void finish(wire, SUCCESS));
  container.on('output', pass).once('stop', stop);
  wire.socket.once('close', () => container.off('output', pass).off('stop', stop));
  wire.stdin?.pipe(container.main.stdin);
  followSizes(container, container.main, wire);
}

/** Forwards a port. Like containerd, it does not pass on a half-close, and allows a second for the rest of a reply. */
export function serveForward(port, { data, error, close, socket }) {
  const far = connect({ port, host: '127.0.0.1', noDelay: true });
  const cut = () => far.destroy();
  far.on('error', ({ code }) => error.write(`error forwarding port ${port} to pod: ${code}`));
  data.once('end', () => setTimeout(cut, 1000).unref()).once('close', cut);
  socket.once('close', cut);
  data.pipe(far, { end: false }).pipe(data, { end: false });
  far.once('close', () => (socket.off('close', cut), data.resume().write('', close)));
}

function followSizes(container, child, { resize }) {
  if (resize === undefined) return;
  createInterface({ input: resize }).on('line', (line) => {
    container.sizes.push(JSON.parse(line));
    child?.stdio[3]?.write(`${line}\n`);
  });
}

function statusOf(code) {
  if (code === 0) return SUCCESS;
  const details = { causes: [{ reason: 'ExitCode', message: String(code) }] };
  const message = `command terminated with non-zero exit code: ${code}`;
  return { metadata: {}, status: 'Failure', reason: 'NonZeroExitCode', message, details };
}

async function finish(wire, status) {
  wire.stdin?.unpipe().resume();
  for (const output of [wire.stdout, wire.stderr]) if (output) await new Promise((resolve) => output.end(resolve));
  wire.status.write(JSON.stringify(status), wire.close);
}
