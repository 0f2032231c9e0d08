import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent, get } from 'node:https';
import { delimiter, join } from 'node:path';

import { describe, expect, inject, onTestFinished, test, vi } from 'vitest';

import * as v0 from '../../src/entry/client-node-v0.js';
import * as current from '../../src/entry/client-node.js';
import { configOf, ENTRIES, freshConfig } from '../support/client-node.js';
import { adminEntries, failureOf, kubeconfigText, kubeconfigWith } from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { connectProxy, front } from '../support/gateways.js';
import { programIn } from '../support/programs.js';
import { closedPort } from '../support/stand-in.js';

/** A front that admits one token, which may be changed. */
async function guarded() {
  const gate = { token: 'first-token-of-two' };
  return Object.assign(
    gate,
    await front({ prefix: '/k8s', admits: ({ headers }) => headers.authorization === `Bearer ${gate.token}` }),
  );
}

/** The real API server, with a client certificate or with no credentials. */
function userOf(k8s, { cert, key } = {}) {
  const user = cert && { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) };
  return configOf(k8s, kubeconfigWith({ cluster: adminEntries().cluster, user }));
}

/** It notes its `KUBERNETES_EXEC_INFO` in `runs`. */
function pluginGiving(token) {
  const runs = join(folderWith(), 'runs');
  const code = `fs.appendFileSync(args[0], process.env.KUBERNETES_EXEC_INFO + '\\n'); console.log('{"status":{"token":"${token}"}}')`;
  return { runs, exec: { command: programIn(folderWith(), 'plugin', code), args: [runs], provideClusterInfo: true } };
}

describe.each(ENTRIES)('$entry', ({ k8s, call, unwrap }) => {
  const versionBy = (kc) => unwrap(kc.makeApiClient(k8s.VersionApi).getCode());

  test('of the files in KUBECONFIG, a missing one is skipped and the first wins', async () => {
    const second = kubeconfigText({ cluster: { server: 'https://second.invalid' } }).replaceAll('main', 'other');
    const folder = folderWith({ one: kubeconfigText(adminEntries()), two: second });
    vi.stubEnv('KUBECONFIG', ['missing', 'one', 'two'].map((name) => join(folder, name)).join(delimiter));
    onTestFinished(() => vi.unstubAllEnvs());
    const kc = new k8s.KubeConfig();
    kc.loadFromDefault();
    expect([kc.currentContext, kc.contexts.length, (await versionBy(kc)).major]).toEqual(['main', 2, '1']);
  });

  test('impersonated groups count, and are exported', async () => {
    const { cluster, user } = adminEntries();
    const kc = new k8s.KubeConfig();
    kc.loadFromString(
      configOf(k8s, kubeconfigWith({ cluster, user: { ...user, as: 'jö', 'as-groups': ['a', 'b'] } })).exportConfig(),
    );
    const { status } = await call(kc.makeApiClient(k8s.AuthenticationV1Api), 'createSelfSubjectReview', { body: {} });
    expect(status.userInfo).toEqual({ username: 'jö', groups: ['a', 'b', 'system:authenticated'] });
  });

  test("a token's file is found beside the kubeconfig, and read again after a refusal", async () => {
    const gate = await guarded();
    const path = kubeconfigWith({ cluster: gate.cluster, user: { tokenFile: 'token' } }, { token: `${gate.token}\n` });
    const kc = configOf(k8s, path);
    await versionBy(kc);
    writeFileSync(join(path, '../token'), (gate.token = 'second'));
    expect((await versionBy(kc)).major).toBe('1');
  });

  test('a plugin is told of the cluster, and runs once for 20 requests', async () => {
    const { cluster, token } = await guarded();
    const { exec, runs } = pluginGiving(token);
    const kc = configOf(k8s, kubeconfigWith({ cluster, user: { exec } }));
    await Promise.all(Array.from({ length: 20 }, () => versionBy(kc)));
    expect(JSON.parse(readFileSync(runs, 'utf8')).spec.cluster.server).toBe(cluster.server);
  });

  test('KubeConfigs with the same settings share a connection, by way of their proxy', async () => {
    const proxy = await connectProxy();
    const { cluster, user } = adminEntries();
    const path = kubeconfigWith({ cluster: { ...cluster, 'proxy-url': `http://127.0.0.1:${proxy.port}` }, user });
    for (let count = 0; count < 5; count++) await versionBy(configOf(k8s, path));
    expect(proxy.sockets).toHaveLength(1);
  });

  test("a KubeConfig's settings serve https.get, and a change to them counts at once", async () => {
    const { kc, core, namespace } = await freshConfig(k8s);
    const options = {};
    await kc.applyToHTTPSOptions(options);
    const reply = await new Promise((resolve) =>
      get(`${kc.getCurrentCluster().server}/api/v1/nodes`, options, resolve),
    );
    expect(reply.resume().statusCode).toBe(200);
    kc.users = [{ name: 'u', token: 'wrong' }];
    const { code, statusCode = code } = await failureOf(call(core, 'listNamespacedPod', { namespace }));
    expect(statusCode).toBe(401);
  });

  test("a client keeps its own server's credentials, and users who share a server are kept apart", async () => {
    const configs = [userOf(k8s, inject('userCertificate')), (await freshConfig(k8s)).kc];
    const apis = configs.map((kc) => kc.makeApiClient(k8s.AuthenticationV1Api));
    configs[1].addCluster({ name: 'far', server: 'https://far.invalid' });
    configs[1].addUser({ name: 'far', token: 'not-for-this-server' });
    configs[1].addContext({ name: 'far', cluster: 'far', user: 'far' });
    configs[1].setCurrentContext('far');
    const reviews = await Promise.all(
      [...apis, ...apis].map((api) => call(api, 'createSelfSubjectReview', { body: {} })),
    );
    expect(reviews.map(({ status }) => status.userInfo.username)).toEqual([
      'certified-user',
      'admin',
      'certified-user',
      'admin',
    ]);
  });

  test("an authority's file that has changed is read again", async () => {
    const { cluster, user } = adminEntries();
    const right = readFileSync(cluster['certificate-authority']);
    const wrong = atob((await front()).cluster['certificate-authority-data']);
    const path = kubeconfigWith(
      { cluster: { server: cluster.server, 'certificate-authority': 'ca' }, user },
      { ca: wrong },
    );
    const kc = configOf(k8s, path);
    await expect(versionBy(kc)).rejects.toThrow('not trusted');
    writeFileSync(join(path, '../ca'), right);
    expect((await versionBy(kc)).major).toBe('1');
  });

  test('a server that cannot be reached gives the code of the failure', async () => {
    const kc = configOf(k8s, kubeconfigWith({ cluster: { server: `https://127.0.0.1:${await closedPort()}` } }));
    expect(await failureOf(versionBy(kc))).toMatchObject({ code: 'ECONNREFUSED', cause: { code: 'ECONNREFUSED' } });
  });
});

/** An agent that counts its connections. */
function countingAgent() {
  const agent = new Agent();
  return { agent, connections: vi.spyOn(agent, 'createConnection') };
}

describe('current', () => {
  const before = (change) => ({
    middleware: [
      new current.PromiseMiddlewareWrapper({
        pre: async (request) => (change(request), request),
        post: async (reply) => reply,
      }),
    ],
  });

  test("middleware replaces the kubeconfig's token, aborts, and supplies an agent or a dispatcher", async () => {
    const { cluster, token } = await guarded();
    const api = configOf(current, kubeconfigWith({ cluster, user: { token } })).makeApiClient(current.VersionApi);
    await expect(api.getCode({}, current.setHeaderOptions('authorization', 'Bearer other'))).rejects.toThrow(
      'HTTP-Code: 401',
    );
    await expect(
      api.getCode(
        {},
        before((request) => request.setSignal(AbortSignal.abort())),
      ),
    ).rejects.toBeInstanceOf(current.AbortError);
    const { agent, connections } = countingAgent();
    await api.getCode(
      {},
      before((request) => request.setAgent(agent)),
    );
    expect(connections).toHaveBeenCalledOnce();
    const dispatcher = { request: ({ path }) => Promise.reject(new Error(`asked for ${path}`)) };
    await expect(
      api.getCode(
        {},
        before((request) => request.setDispatcher(dispatcher)),
      ),
    ).rejects.toMatchObject({
      name: 'TypeError',
      message: 'fetch failed',
      cause: { message: 'asked for /k8s/version' },
    });
  });

  test("an agent that was made for another user's options sends as that user", async () => {
    const [anonymous, options] = [userOf(current), {}];
    for (const kc of [anonymous, userOf(current, inject('userCertificate'))]) await kc.applyToHTTPSOptions(options);
    const api = anonymous.makeApiClient(current.AuthenticationV1Api);
    const { status } = await api.createSelfSubjectReview(
      { body: {} },
      before((request) => request.setAgent(options.agent)),
    );
    expect(status.userInfo.username).toBe('certified-user');
  });

  test("an authenticator of the program's own is used, and a policy decides which plugin may run", async () => {
    const { cluster, token } = await guarded();
    const { exec, runs } = pluginGiving(token);
    const path = kubeconfigWith({ cluster, user: { exec } }, { kuberc: 'credentialPluginPolicy: DenyAll' });
    const [kc, own] = [configOf(current, path), configOf(current, path)];
    own.addAuthenticator({
      isAuthProvider: () => true,
      applyAuthentication: async (_, { headers }) => void (headers.Authorization = `Bearer ${token}`),
    });
    expect(await new current.Health(own).readyz({})).toBe(true);

    const allow = (command) =>
      kc.setExecCredentialPluginPolicy({
        credentialPluginPolicy: 'Allowlist',
        credentialPluginAllowlist: [{ command }],
      });
    for (const deny of [
      () => kc.loadExecCredentialPluginPolicyFromKuberc(join(path, '../kuberc')),
      () => allow('node'),
    ]) {
      deny();
      await expect(new current.Health(kc).livez({})).rejects.toBeInstanceOf(current.ExecCredentialPluginDeniedError);
    }
    expect(existsSync(runs)).toBe(false);
    allow(exec.command);
    expect(await new current.Health(kc).livez({})).toBe(true);
  });
});

test('in v0, an interceptor sees and changes a request', async () => {
  const { core, namespace } = await freshConfig(v0);
  const { agent, connections } = countingAgent();
  core.addInterceptor((options) => {
    Object.assign(options, { agent, timeout: 30_000 });
    options.body.data = { method: options.method };
  });
  const { body } = await core.createNamespacedConfigMap(namespace, { metadata: { name: 'c' } });
  expect([body.data, connections.mock.calls.length]).toEqual([{ method: 'POST' }, 1]);
});
