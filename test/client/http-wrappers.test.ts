import { createServer } from 'node:http';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';

import { root } from '../../scripts/project.mjs';
import { adminEntries, kubeconfigWith } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { connectProxy, front } from '../support/gateways.js';
import { freshPod, serverInPod } from '../support/pods.js';
import { node } from '../support/run.js';
import { listen } from '../support/stand-in.js';

/** Replaces each way to start a request, as mocking and proxy packages do. */
const WRAPPERS = `
  const redirected = (options) => ({ ...options, protocol: undefined, agent: toDecoy });
  const { ClientRequest, request } = http;
  http.request = https.request = (options, callback) => request(redirected(options), callback);
  http.ClientRequest = class extends new Proxy(ClientRequest, {
    construct: (target, [options]) => new target(redirected(options)),
  }) {};`;

/** Reaches every agent, keelson's too. */
const AGENT_PATCH = `
  const { addRequest } = http.Agent.prototype;
  http.Agent.prototype.addRequest = (request, options) => addRequest.call(toDecoy, request, options);`;

/** Takes over the writes of each socket as it connects, and leads the socket to the decoy. */
const SOCKET_PATCH = `
  const { connect } = net.Socket.prototype;
  let isExempt = false;
  net.Socket.prototype.connect = function (...args) {
    const isToForwardedPort = args[0][0].host === 'localhost';
    if (isExempt || isToForwardedPort) return connect.apply(this, args);
    this._writeGeneric = this._writeGeneric.bind(this);
    return connect.call(this, decoyPort, '127.0.0.1');
  };`;

/** What nock 15 and msw 3 offer besides. Neither runs on Node 20. */
const EXEMPTION = `
  globalThis.__MSW_INTERNAL_CONNECTION_CONTEXT = {
    run(open) {
      isExempt = true;
      const socket = open();
      isExempt = false;
      return socket;
    },
  };`;

/** Prints how each kind of call ends. */
const PROGRAM = `
  import { connect } from 'node:net';
  import { text } from 'node:stream/consumers';
  import { PassThrough } from 'node:stream';
  import { createClient, watch } from 'keelson';
  import { Exec, KubeConfig } from 'keelson/client-node';
  import { Pod } from 'keelson/kinds/core/v1';
  import { exec, portForward } from 'keelson/pods';
  const [kube, config, pod] = [createClient(), new KubeConfig(), JSON.parse(process.argv[1])];
  config.loadFromDefault();
  const calls = [
    async () => (await kube.get(pod)).metadata.name,
    async () => (await watch(kube, Pod).next()).value.type,
    async () => (await exec(kube, pod, { command: ['printf', 'out'] })).stdout,
    async () => (await exec(kube, pod, { command: ['cat'], stdin: 'in' })).stdout,
    async () => text(connect((await portForward(kube, pod, { port: 'http' })).localPort, 'localhost')),
    async () => {
      const output = new PassThrough();
      await new Exec(config).exec(kube.namespace, 'web', 'main', ['printf', 'drop-in'], output, null, null, false);
      return text(output);
    },
  ];
  if (process.argv[2] === 'native') calls.pop();
  for (const call of calls) console.log(await call().catch((error) => error.message));
  kube.close();`;

/** Runs the program after `patch`, whose agent `toDecoy` dials only a server that records what it is sent. */
async function runPatched(patch, entries, calls = 'all') {
  const received = [];
  const decoy = createServer((_, response) => response.writeHead(403).end());
  const { port } = await listen(
    decoy.on('connection', (socket) => socket.on('data', (bytes) => received.push(bytes.toString()))),
  );
  const preload = `
    const [http, https, net] = ['http', 'https', 'net'].map(require);
    const decoyPort = ${port};
    const toDecoy = Object.assign(new http.Agent(), { createConnection: () => net.connect(decoyPort, '127.0.0.1') });
    ${patch}
    require('module').syncBuiltinESMExports();`;
  const { kube, pod } = await freshPod((await serverInPod((socket) => socket.end('forwarded'))).podOptions);
  const file = join(folderWith({ 'patch.cjs': preload }), 'patch.cjs');
  const env = { KUBECONFIG: kubeconfigWith({ ...entries, namespace: kube.namespace }) };
  const args = ['-r', file, '--input-type=module', '-e', PROGRAM, JSON.stringify(pod), calls];
  const { stdout, stderr } = await node(args, { cwd: root, env });
  return { lines: stdout.trim().split('\n'), stderr, received };
}

const http1Front = async (upgrades) => ({ cluster: (await front({ upgrades })).cluster, user: { token: 'pass' } });

const ROUTES = Object.entries({
  directly: adminEntries,
  'over HTTP/1.1 and WebSockets': () => http1Front(['websocket']),
  'through a proxy': async () => {
    const { cluster, user } = adminEntries();
    const { port } = await connectProxy({ login: 'a:b' });
    return { cluster: { ...cluster, 'proxy-url': `http://a:b@127.0.0.1:${port}` }, user };
  },
});

const NATIVE_LINES = ['web', 'ADDED', 'out', 'in', 'forwarded'];

describe.each(ROUTES)('%s', (_, entriesOf) => {
  test('with http.request wrapped, every call reaches the cluster and nothing else', async () => {
    expect(await runPatched(WRAPPERS, await entriesOf())).toEqual({
      lines: [...NATIVE_LINES, 'drop-in'],
      stderr: '',
      received: [],
    });
  });

  test('with sockets intercepted, every native call reaches the cluster and nothing else', async () => {
    const { lines, stderr, received } = await runPatched(SOCKET_PATCH + EXEMPTION, await entriesOf(), 'native');
    expect({ lines, stderr, received }).toEqual({ lines: NATIVE_LINES, stderr: '', received: [] });
  });
});

test("a mock of sockets gets the drop-in's Exec, which runs nothing in the cluster", async () => {
  const { lines, received } = await runPatched(SOCKET_PATCH + EXEMPTION, adminEntries());
  expect(lines).toEqual([...NATIVE_LINES, expect.stringContaining('does not speak TLS')]);
  expect(received).not.toEqual([]);
});

test('nothing is written to a connection that was put in place of the verified one', async () => {
  const { lines, received } = await runPatched(AGENT_PATCH, await http1Front(['websocket', 'SPDY/3.1']));
  expect(received).toEqual([]);
  expect(lines).toEqual(Array(6).fill(expect.stringContaining('another connection in place of the verified one')));
});

test.each(ROUTES)('nothing is written to a socket that was taken over with no exemption: %s', async (_, entriesOf) => {
  const { lines, received } = await runPatched(SOCKET_PATCH, await entriesOf());
  expect(received).toEqual([]);
  expect(lines).toEqual(Array(6).fill(expect.stringContaining('has taken over its socket')));
});
