// An API server that only replays Pods, so that it is never the limit. It gets one Pod as a real server stored it, and
// answers with its port. The namespace sets the work: in `pods-100-events-5`, 100 Pods exist and 5 events follow.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createSecureServer } from 'node:http2';
import { Readable } from 'node:stream';

const [{ pod, certificate }] = await once(process, 'message');
const hashOf = (text) => createHash('sha256').update(text).digest('hex');

/** What differs from Pod to Pod, by its text in Pod 0. */
const VARYING = new Map([
  ['"pod-0"', (index) => `"pod-${index}"`],
  ['"app-0"', (index) => `"app-${index % 50}"`],
  ['"node-0"', (index) => `"node-${index % 100}"`],
  ['value-0-', (index) => `value-${index}-`],
  ['"10.0.0.0"', (index) => `"10.${index >> 16}.${(index >> 8) & 255}.${index & 255}"`],
  [hashOf('0'), (_, hash) => hash],
  [pod.metadata.uid, (_, hash) => hash.slice(0, 36)],
  [`"resourceVersion":"${pod.metadata.resourceVersion}"`, (_index, _hash, version) => `"resourceVersion":"${version}"`],
]);
const pieces = JSON.stringify(pod).split(new RegExp(`(${[...VARYING.keys()].join('|')})`));

function podText(index, version) {
  const hash = hashOf(String(index));
  return pieces.map((piece, place) => (place % 2 === 0 ? piece : VARYING.get(piece)(index, hash, version))).join('');
}

const event = (type, object) => `{"type":"${type}","object":${object}}\n`;

function* list(pods) {
  yield `{"kind":"PodList","apiVersion":"v1","metadata":{"resourceVersion":"${pods}"},"items":[`;
  for (let index = 0; index < pods; index++) yield (index === 0 ? '' : ',') + podText(index, index + 1);
  yield ']}';
}

function* streamedList(pods) {
  for (let index = 0; index < pods; index++) yield event('ADDED', podText(index, index + 1));
  const metadata = { resourceVersion: String(pods), annotations: { 'k8s.io/initial-events-end': 'true' } };
  yield event('BOOKMARK', JSON.stringify({ metadata }));
}

/** As in a rollout, the oldest Pod goes, and a new one comes and is changed twice. */
function* changes(pods, events) {
  for (let count = 0; count < events; count++) {
    const type = ['DELETED', 'ADDED', 'MODIFIED', 'MODIFIED'][count % 4];
    yield event(type, podText((count >> 2) + (type === 'DELETED' ? 0 : pods), pods + count + 1));
  }
}

function* watch(pods, events, isStreamedList) {
  if (isStreamedList) yield* streamedList(pods);
  yield* changes(pods, events);
}

const server = createSecureServer({ ...certificate, allowHTTP1: true }, ({ url }, response) => {
  response.writeHead(200, { 'content-type': 'application/json' });
  if (url === '/api/v1') return response.end('{"resources":[{"name":"pods","kind":"Pod","namespaced":true}]}');
  const [pods, events] = /pods-(\d+)-events-(\d+)/.exec(url).slice(1).map(Number);
  const isWatch = url.includes('watch=true');
  const body = isWatch ? watch(pods, events, url.includes('sendInitialEvents')) : list(pods);
  return Readable.from(body).pipe(response, { end: !isWatch });
});
server.listen(0, '127.0.0.1', () => process.send(server.address().port));
process.on('disconnect', () => process.exit());
