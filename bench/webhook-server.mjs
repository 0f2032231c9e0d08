// One of the servers that bench/webhooks.mjs compares. Each adds a label and a sidecar to a Pod.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';

const [contender, certDir] = process.argv.slice(2);
const sidecar = { name: 'logs', image: 'shop/logs:1' };
const onListening = ({ port }) => process.send(port);

process.on('disconnect', () => process.exit());
process.on('message', (question) => {
  if (question === 'heap') globalThis.gc();
  const { user, system } = process.cpuUsage();
  process.send({ cpuMs: (user + system) / 1000, ...process.memoryUsage() });
});

/** It parses the review, and answers with a patch that was written by hand. */
function bare(request, response) {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const { apiVersion, kind, request: review } = JSON.parse(Buffer.concat(chunks).toString());
    const operations = [
      { op: 'add', path: '/metadata/labels/logged', value: 'true' },
      { op: 'add', path: `/spec/containers/${review.object.spec.containers.length}`, value: sidecar },
    ];
    const patch = Buffer.from(JSON.stringify(operations)).toString('base64');
    const answer = { uid: review.uid, allowed: true, patchType: 'JSONPatch', patch };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response: answer }));
  });
}

function addSidecar(pod) {
  pod.metadata.labels.logged = 'true';
  pod.spec.containers.push(sidecar);
}

if (contender === 'bare') {
  const [cert, key] = ['tls.crt', 'tls.key'].map((name) => readFileSync(join(certDir, name)));
  const server = createServer({ cert, key, keepAliveTimeout: 120_000 }, bare);
  server.listen(0, '127.0.0.1', () => onListening(server.address()));
} else {
  const { mutating, serveWebhooks } = await import('keelson/webhooks');
  const hook = contender === 'async' ? async (pod) => addSidecar(await pod) : addSidecar;
  const webhooks = [mutating({ apiVersion: 'v1', kind: 'Pod' }, hook)];
  await serveWebhooks({ certDir, host: '127.0.0.1', port: 0, onListening, webhooks });
}
