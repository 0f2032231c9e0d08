// What other packages rely on in a KubeConfig and in the YAML helpers. No test here makes a connection.
import { join } from 'node:path';

import { describe, expect, onTestFinished, test, vi } from 'vitest';

import * as v0 from '../../src/entry/client-node-v0.js';
import * as current from '../../src/entry/client-node.js';
import { folderWith } from '../support/files.js';

const CLUSTER = { name: 'c', server: 'https://cluster.invalid' };

function configWith(KubeConfig, user, cluster = CLUSTER) {
  const config = new KubeConfig();
  config.loadFromClusterAndUser(cluster, { name: 'u', ...user });
  return config;
}

describe.each([
  { entry: 'current', k8s: current, method: 'applySecurityAuthentication' },
  { entry: 'v0', k8s: v0, method: 'applyToRequest' },
])('$entry', ({ entry, k8s, method }) => {
  async function optionsFor(user) {
    const options = {};
    await configWith(k8s.KubeConfig, user).applyToHTTPSOptions(options);
    return options;
  }

  test('options are filled in before the call returns, even for a cluster with no server', () => {
    const [ofToken, ofPassword] = [{}, {}];
    void configWith(k8s.KubeConfig, { token: 't' }, { skipTLSVerify: true }).applyToHTTPSOptions(ofToken);
    void configWith(k8s.KubeConfig, { username: 'jö', password: 'a:b' }).applyToHTTPSOptions(ofPassword);
    expect(ofToken).toMatchObject({ rejectUnauthorized: false, headers: { Authorization: 'Bearer t' } });
    expect([ofPassword.auth, 'agent' in ofToken]).toEqual(['jö:a:b', entry === 'current']);
  });

  test("a client calls a subclass on the object itself, and never with another cluster's token", async () => {
    class Recording extends k8s.KubeConfig {
      #tokens = [];
      async [method](given) {
        const request = entry === 'v0' ? { ...given } : given;
        await super[method](request);
        this.#tokens.push((request.getHeaders?.() ?? request.headers).Authorization);
        throw this.#tokens;
      }
    }
    const config = withFarContext(configWith(Recording, { token: 'near' }));
    const api = config.makeApiClient(k8s.VersionApi);
    config.setCurrentContext('far');
    await expect(api.getCode()).rejects.toEqual(['Bearer near']);
    config.contexts.shift();
    await expect(api.getCode()).rejects.toEqual(['Bearer near', undefined]);
  });

  function withFarContext(config) {
    config.addCluster({ name: 'far', server: 'https://far.invalid' });
    config.addUser({ name: 'far', token: 'far' });
    config.addContext({ name: 'far', cluster: 'far', user: 'far' });
    return config;
  }

  test('a client keeps its token if the context changes while a subclass waits', async () => {
    class Slow extends k8s.KubeConfig {
      async [method](request) {
        await Promise.resolve().then(() => this.setCurrentContext('far'));
        await super[method](request);
        throw (request.getHeaders?.() ?? request.headers).Authorization;
      }
    }
    const api = withFarContext(configWith(Slow, { token: 'near' })).makeApiClient(k8s.VersionApi);
    await expect(api.getCode()).rejects.toBe('Bearer near');
  });

  test("a socket factory gets the token's own server if the context changes meanwhile", async () => {
    const config = withFarContext(configWith(k8s.KubeConfig, { token: 'near' }));
    const factory = (url, _, { headers }) => {
      throw [url, headers.Authorization];
    };
    const connecting = new k8s.WebSocketHandler(config, factory).connect('/path', null, null);
    config.setCurrentContext('far');
    await expect(connecting).rejects.toEqual(['wss://cluster.invalid/path', 'Bearer near']);
  });

  test.each(['gcp', 'azure'])('an expired %s token is renewed by its command, which no shell runs', async (name) => {
    const expired = { 'access-token': 'old', expiry: '2001-01-01T00:00:00Z' };
    const config = { ...expired, 'cmd-path': 'echo', 'cmd-args': `'{"a": {"b": "$HOME"}}'`, 'token-key': '{.a.b}' };
    expect((await optionsFor({ authProvider: { name, config } })).headers.Authorization).toBe('Bearer $HOME');
    expect(config['access-token']).toBe('$HOME');
    await expect(optionsFor({ authProvider: { name, config: expired } })).rejects.toThrow('Token is expired!');
    const broken = { ...expired, 'cmd-path': 'echo', 'cmd-args': 'secret' };
    await expect(optionsFor({ authProvider: { name, config: broken } })).rejects.toThrow(
      /^Failed to refresh token: echo did not print JSON$/,
    );
  });

  test('an authenticator serves its own users, and keeps them apart', async () => {
    const userWith = (token) => ({ name: 'u', exec: { command: 'echo', args: [`{"status":{"token":"${token}"}}`] } });
    const [auth, options] = [new k8s.ExecAuth(), [{}, {}, {}]];
    for (const [index, user] of [userWith('a'), userWith('b'), { token: 'c' }].entries())
      await auth.applyAuthentication(user, options[index]);
    expect(options.map(({ headers }) => headers?.Authorization)).toEqual(['Bearer a', 'Bearer b', undefined]);
  });

  test('a missing kubeconfig has the code ENOENT', () => {
    const load = () => new k8s.KubeConfig().loadFromFile(join(folderWith(), 'none'));
    expect(load).toThrow(expect.objectContaining({ code: 'ENOENT' }));
  });

  test('loadYaml keeps keys as they are written', () => {
    const data = { n: 'a', y: 'b', on: 'c', null: 'd', '1.0': 'e', '010': 'f' };
    const yaml = '{n: a, y: b, on: c, null: d, 1.0: e, 010: f}';
    expect([k8s.loadYaml(yaml), ...k8s.loadAllYaml(`<<: ${yaml}\n---\n${k8s.dumpYaml(data)}`)]).toEqual([
      data,
      data,
      data,
    ]);
  });
});

test('on Windows, the home folder is the one with a kubeconfig, or else one that exists', () => {
  const folder = folderWith({ 'drive/.kube/config': '', 'profile/file': '' });
  onTestFinished(() => vi.unstubAllEnvs());
  const variables = {
    HOME: join(folder, 'none'),
    HOMEDRIVE: folder,
    HOMEPATH: 'drive',
    USERPROFILE: join(folder, 'profile'),
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  expect([current.findHomeDir('win32'), current.findHomeDir('linux')]).toEqual([join(folder, 'drive'), null]);
  vi.stubEnv('HOMEPATH', 'none');
  expect(current.findHomeDir('win32')).toBe(variables.USERPROFILE);
});

test("the headers for fetch can be read as node-fetch's, or as a plain object", async () => {
  const config = configWith(current.KubeConfig, { username: 'a', password: 'b' });
  const { headers } = await config.applyToFetchOptions({ headers: { List: ['1', 2], none: undefined } });
  headers.set('AUTHORIZATION', `${headers.get('authorization')}!`);
  const [symbol] = Object.getOwnPropertySymbols(headers);
  expect(headers[symbol].Authorization).toEqual(['Basic YTpi!']);
  expect({ ...headers }).toEqual({ Authorization: 'Basic YTpi!', List: ['1', '2'] });
  expect([...new Headers(headers)]).toEqual([
    ['authorization', 'Basic YTpi!'],
    ['list', '1, 2'],
  ]);
});

test("the plugin policy covers a gcp auth-provider's command", async () => {
  const config = configWith(current.KubeConfig, { authProvider: { name: 'gcp', config: { 'cmd-path': 'echo' } } });
  config.setExecCredentialPluginPolicy({ credentialPluginPolicy: 'DenyAll' });
  await expect(config.applyToHTTPSOptions({})).rejects.toBeInstanceOf(current.ExecCredentialPluginDeniedError);
});
