import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

/** Relays TCP to a loopback port, delaying each direction. It has its own thread, since a timed command blocks this one. */
export async function startRelay(port, delayMs) {
  const worker = new Worker(new URL(import.meta.url), { workerData: { port, delayMs } });
  const [ownPort] = await once(worker, 'message');
  return { port: ownPort, stop: () => worker.terminate() };
}

function forward(from, to) {
  const later = (action) => setTimeout(() => action(), workerData.delayMs);
  from.on('data', (bytes) => later(() => to.write(bytes)));
  from.on('close', () => later(() => to.end()));
  from.on('error', () => to.destroy());
}

if (!isMainThread) {
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port: workerData.port, noDelay: true });
    forward(client, upstream);
    forward(upstream, client);
  });
  server.listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port));
}
