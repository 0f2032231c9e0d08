import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';

import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';

import { ConfigError } from '../../src/entry/index.js';
import { startControlPlane } from '../../src/testing/control-plane.js';
import { parse, parseAll } from '../../src/yaml/parse.js';
import { selfSigned } from '../support/certificates.js';
import { configOf, ENTRIES } from '../support/client-node.js';
import { clientFor, failureOf, kubeconfigWith, whoAmI } from '../support/cluster.js';
import { canUnshare, keelsonAsStranger, withMounts } from '../support/run.js';
import { reply } from '../support/stand-in.js';

const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const certificate = await selfSigned('provider');
/** Each can be spent once. */
const refreshTokens = new Set();
let issuer;
let cluster;
/** How long the next id-token lasts, if not an hour. */
const lifetimes = [];

function idToken(seconds, audience = 'shop') {
  const claims = { iss: issuer, aud: audience, sub: 'jo', exp: Math.round(Date.now() / 1000) + seconds };
  const signed = [{ alg: 'RS256' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
}

function refreshToken() {
  const token = randomUUID();
  refreshTokens.add(token);
  return token;
}

async function provide(request, response) {
  if (request.url.startsWith('/down')) return reply(response, 503, {});
  if (request.url === '/keys') return reply(response, 200, { keys: [publicKey.export({ format: 'jwk' })] });
  if (request.url !== '/token')
    return reply(response, 200, { issuer, jwks_uri: `${issuer}/keys`, token_endpoint: `${issuer}/token` });
  const form = new URLSearchParams(await text(request));
  if (form.get('client_secret') !== 's&cret') return reply(response, 401, { error: 'invalid_client' });
  const spent = form.get('refresh_token');
  if (!refreshTokens.delete(spent)) return reply(response, 400, { error: 'invalid_grant', error_description: spent });
  return reply(response, 200, { id_token: idToken(lifetimes.shift() ?? 3600), refresh_token: refreshToken() });
}

function loggedIn(tokens) {
  const config = {
    'idp-issuer-url': issuer,
    'idp-certificate-authority-data': btoa(certificate.cert),
    'client-id': 'shop',
    'client-secret': 's&cret',
    ...tokens,
  };
  return kubeconfigWith({ cluster, user: { 'auth-provider': { name: 'oidc', config } } });
}

const storedIn = (kubeconfig) => parseAll(readFileSync(kubeconfig))[0].users[0].user['auth-provider'].config;

beforeAll(async () => {
  const provider = createServer(certificate, (request, response) => void provide(request, response));
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  issuer = `https://127.0.0.1:${provider.address().port}`;
  const folder = await mkdtemp(join(tmpdir(), 'keelson-test-'));
  writeFileSync(join(folder, 'ca'), certificate.cert);
  const plane = await startControlPlane({
    apiServerFlags: [
      `--oidc-issuer-url=${issuer}`,
      '--oidc-client-id=shop',
      '--oidc-username-prefix=oidc:',
      `--oidc-ca-file=${join(folder, 'ca')}`,
    ],
  });
  cluster = parse(readFileSync(plane.kubeconfig)).clusters[0].cluster;
  return async () => {
    provider.close().closeAllConnections();
    await Promise.all([plane.stop(), rm(folder, { recursive: true })]);
  };
});

test('a good id-token is used as it is', async () => {
  const kubeconfig = loggedIn({ 'id-token': idToken(3600), 'refresh-token': refreshToken() });
  const before = readFileSync(kubeconfig, 'utf8');
  expect(await whoAmI(clientFor(kubeconfig))).toBe('oidc:jo');
  expect(readFileSync(kubeconfig, 'utf8')).toBe(before);
});

test.each([
  ['expired', () => idToken(-60)],
  ['refused', () => idToken(3600, 'another audience')],
  ['missing', () => ''],
])('one that is %s is renewed once for two clients, and stored with comments and mode kept', async (_, token) => {
  const spent = refreshToken();
  const kubeconfig = loggedIn({ 'id-token': token(), 'refresh-token': spent });
  writeFileSync(kubeconfig, `# my clusters\n${readFileSync(kubeconfig, 'utf8')}---\nlater: kept\n`);
  chmodSync(kubeconfig, 0o600);
  const clients = [clientFor(kubeconfig), clientFor(kubeconfig)];
  expect(await Promise.all([...clients, ...clients].map(whoAmI))).toEqual(Array(4).fill('oidc:jo'));
  expect([refreshTokens.has(spent), refreshTokens.has(storedIn(kubeconfig)['refresh-token'])]).toEqual([false, true]);
  expect(readFileSync(kubeconfig, 'utf8')).toMatch(/^# my clusters\n.*\n---\nlater: kept\n$/s);
  expect([statSync(kubeconfig).mode & 0o777, readdirSync(join(kubeconfig, '..'))]).toEqual([0o600, ['config']]);
});

test('a kubeconfig object is renewed in memory', async () => {
  const kubeconfig = parse(readFileSync(loggedIn({ 'refresh-token': refreshToken() })));
  const copy = structuredClone(kubeconfig);
  expect(await whoAmI(clientFor(kubeconfig))).toBe('oidc:jo');
  expect(kubeconfig).toEqual(copy);
});

test('a spent refresh token asks for a new login, and is not shown', async () => {
  const kubeconfig = loggedIn({ 'id-token': idToken(-60), 'refresh-token': 'hunter2' });
  const error = await failureOf(whoAmI(clientFor(kubeconfig)));
  expect(error).toBeInstanceOf(ConfigError);
  expect(error.message).toBe(
    `${kubeconfig}: user "u": auth-provider: config: ${issuer} gave no new id-token (invalid_grant); log in again`,
  );
});

test('a provider that is down is not taken for a spent login', async () => {
  const kubeconfig = loggedIn({ 'idp-issuer-url': `${issuer}/down`, 'refresh-token': refreshToken() });
  expect((await failureOf(whoAmI(clientFor(kubeconfig)))).message).toMatch(
    /openid-configuration answered with status 503$/,
  );
});

test('a timeout names a lock that is in the way', async () => {
  const kubeconfig = loggedIn({ 'refresh-token': refreshToken() });
  writeFileSync(`${kubeconfig}.lock`, '');
  const kube = clientFor(kubeconfig, { timeoutMs: 50, onWarning() {} });
  const complaint = async () => (await failureOf(whoAmI(kube))).message;
  await expect.poll(complaint, { timeout: 30_000 }).toContain(`holds ${kubeconfig}.lock`);
  await rm(`${kubeconfig}.lock`);
  expect(await kube.request({ path: '/api', timeoutMs: 60_000 })).toMatchObject({ versions: ['v1'] });
});

test('tokens that cannot be saved stay in memory, and are not displaced by the spent ones in the file', async () => {
  const kubeconfig = loggedIn({ 'refresh-token': refreshToken() });
  const before = readFileSync(kubeconfig);
  const warnings = [];
  const kube = clientFor(kubeconfig, { onWarning: (message) => warnings.push(message) });
  rmSync(kubeconfig);
  // The server takes such a token, and the client counts it as expired.
  lifetimes.push(9);
  await kube.request({ path: '/api' });
  expect(warnings).toEqual([expect.stringContaining(`cannot save the renewed tokens of user "u" in ${kubeconfig}`)]);

  writeFileSync(kubeconfig, before);
  expect(await whoAmI(kube)).toBe('oidc:jo');
  expect(refreshTokens.has(storedIn(kubeconfig)['refresh-token'])).toBe(true);
  expect(warnings).toHaveLength(1);
});

test('a kubeconfig that is given as data keeps its new tokens in memory, with a warning', async () => {
  const [kubeconfig] = parseAll(readFileSync(loggedIn({ 'refresh-token': refreshToken() })));
  const warnings = [];
  const kube = clientFor(kubeconfig, { onWarning: (message) => warnings.push(message) });
  lifetimes.push(9);
  await kube.request({ path: '/api' });
  expect(warnings).toEqual([expect.stringContaining('cannot save the renewed tokens of user "u"')]);
  expect(await whoAmI(kube)).toBe('oidc:jo');
});

test.each(ENTRIES)(
  "client-node $entry keeps new tokens for the user's other clusters, with a warning",
  async ({ k8s, unwrap }) => {
    const emitWarning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => emitWarning.mockRestore());
    const kubeconfig = loggedIn({ 'refresh-token': refreshToken() });
    const before = readFileSync(kubeconfig, 'utf8');
    const config = configOf(k8s, kubeconfig);
    config.addCluster({ ...config.getCurrentCluster(), name: 'other' });
    config.addContext({ name: 'other', cluster: 'other', user: 'u' });
    for (const context of [config.currentContext, 'other']) {
      config.setCurrentContext(context);
      expect(await unwrap(config.makeApiClient(k8s.CoreApi).getAPIVersions())).toMatchObject({ versions: ['v1'] });
    }
    const exported = JSON.parse(config.exportConfig()).users[0].user['auth-provider'].config;
    expect(refreshTokens.has(exported['refresh-token'])).toBe(true);
    expect(emitWarning.mock.calls).toEqual([[expect.stringContaining('renewed tokens of user "u"'), 'KeelsonWarning']]);
    expect(readFileSync(kubeconfig, 'utf8')).toBe(before);
  },
);

test.runIf(canUnshare)('a read-only kubeconfig stays as it is, with a warning that holds no token', async () => {
  const kubeconfig = loggedIn({ 'refresh-token': refreshToken() });
  const before = readFileSync(kubeconfig, 'utf8');
  chmodSync(kubeconfig, 0o400);
  expect(await keelsonAsStranger(['get', '--raw', '/livez'], { env: { KUBECONFIG: kubeconfig } })).toEqual({
    stdout: 'ok',
    stderr: `warning: cannot save the renewed tokens of user "u" in ${kubeconfig}: permission denied; they stay in memory, and the next run may need a new login\n`,
    code: 0,
  });
  expect(readFileSync(kubeconfig, 'utf8')).toBe(before);
});

test.runIf(canUnshare)('tokens are saved in a file that is mounted into a read-only folder', async () => {
  const kubeconfig = loggedIn({ 'refresh-token': refreshToken() });
  const script = `mkdir inner; mount -t tmpfs none inner; touch inner/config; mount -o remount,bind,ro inner
    mount --bind config inner/config; keelson get --raw /livez --kubeconfig inner/config`;
  expect(await withMounts(script, { cwd: dirname(kubeconfig) })).toEqual({ stdout: 'ok', stderr: '', code: 0 });
  expect(refreshTokens.has(storedIn(kubeconfig)['refresh-token'])).toBe(true);
});
