import { expect, test } from 'vitest';

import { NetworkError } from '../../src/entry/index.js';
import { TokenRequest } from '../../src/kinds/authentication.k8s.io/v1.js';
import { ServiceAccount } from '../../src/kinds/core/v1.js';
import { adminEntries, clientFor, failureOf, freshClient, kubeconfigWith } from '../support/cluster.js';
import { ConfigMap, named, Secret } from '../support/objects.js';
import { keelson } from '../support/run.js';
import { closedPort, reply, standIn } from '../support/stand-in.js';

const { user } = adminEntries();

function recorder() {
  const seen = [];
  return { seen, onRequest: (request) => (answer) => seen.push({ request, reply: answer }) };
}

test('it sees requests and replies, but no credential, Secret value or issued token', async () => {
  const { seen, onRequest } = recorder();
  const kube = await freshClient({ onRequest });
  await kube.create(named(ConfigMap, 'c', { data: { k: 'plain' } }));
  expect(seen.at(-1)).toMatchObject({
    request: {
      method: 'POST',
      url: expect.stringContaining('/configmaps?'),
      body: expect.stringContaining('plain'),
      headers: { authorization: '***' },
    },
    reply: { status: 201, body: expect.stringContaining('plain'), durationMs: expect.any(Number) },
  });
  await kube.create(named(Secret, 's', { stringData: { k: 'hunter2' } }));
  await kube.list(Secret);
  await kube.request({ path: `/api/v1/namespaces/${kube.namespace}/%73ecrets/s` });
  await kube.create(named(ServiceAccount, 'a'));
  const { token } = (await kube.create(named(TokenRequest, 'a', { spec: {} }))).status;
  for (const hidden of [user.token, token, 'hunter2', btoa('hunter2')])
    expect(JSON.stringify(seen)).not.toContain(hidden);
});

test('F33: it sees the wait for a throttled request as two attempts, and can add a header to each', async () => {
  const [statuses, traces, times] = [[], [], []];
  const onRequest = (request) => {
    request.setHeader('Traceparent', `attempt-${statuses.length}`);
    return ({ status }) => statuses.push(status);
  };
  const throttle = ({ headers }, response) => {
    traces.push(headers.traceparent);
    reply(response, times.push(performance.now()) === 1 ? 429 : 200, {}, { 'retry-after': '1' });
  };
  await (await standIn(throttle, { onRequest })).kube.request({ path: '/x' });
  expect([statuses, traces]).toEqual([
    [429, 200],
    ['attempt-0', 'attempt-1'],
  ]);
  expect(times[1] - times[0]).toBeGreaterThan(900);
});

test('it sees a failure to connect', async () => {
  const { seen, onRequest } = recorder();
  const kube = clientFor(kubeconfigWith({ cluster: { server: `https://127.0.0.1:${await closedPort()}` } }), {
    onRequest,
  });
  await failureOf(kube.request({ path: '/api' }));
  expect(seen).toMatchObject([{ reply: { status: undefined, error: expect.any(NetworkError) } }]);
});

test('a token that the server echoes is masked', async () => {
  const { kube } = await standIn(({ headers }, response) => reply(response, 502, headers.authorization));
  await expect(kube.request({ path: '/x' })).rejects.toThrow('status 502: "Bearer ***"');
});

test('-v prints requests from level 6, and headers and bodies from 8', async () => {
  const get = (level) => keelson(['get', 'namespace', 'default', '-o', 'name', level]);
  const [quiet, brief, full] = await Promise.all(['-v=5', '-v6', '--v=8'].map(get));
  expect(quiet).toEqual({ stdout: 'namespace/default\n', stderr: '', code: 0 });
  expect(brief.stderr).toMatch(/^(GET https:\S+ 200 in \d+ ms\n)+$/);
  expect(full.stderr).toContain('  > authorization: ***\n');
  expect(full.stderr).toContain('  < {"kind":"Namespace"');
});
