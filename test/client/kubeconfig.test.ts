import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { afterEach, expect, inject, test, vi } from 'vitest';

import { ConfigError, createClient, NetworkError } from '../../src/entry/index.js';
import { adminEntries, clientFor, failureOf, kubeconfigText, kubeconfigWith } from '../support/cluster.js';
import { folderWith } from '../support/files.js';

const { cluster, user } = adminEntries();
const { server } = cluster;
const { cert, key } = inject('userCertificate');

async function whoAmI(kube) {
  const review = await kube.create({ apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview', metadata: {} });
  return review.status.userInfo.username;
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test('a client certificate authenticates, inline or from files beside the kubeconfig', async () => {
  const inline = kubeconfigWith({
    cluster,
    user: { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) },
  });
  const fromFiles = kubeconfigWith(
    {
      cluster: { server, 'certificate-authority': 'ca' },
      user: { 'client-certificate': 'pki/crt', 'client-key': 'pki/key' },
    },
    { ca: readFileSync(cluster['certificate-authority']), 'pki/crt': cert, 'pki/key': key },
  );
  for (const kubeconfig of [inline, fromFiles]) expect(await whoAmI(clientFor(kubeconfig))).toBe('certified-user');
});

test('a token file wins over a token, and may end in a newline', async () => {
  const kubeconfig = kubeconfigWith(
    { cluster, user: { token: 'stale', tokenFile: 'token' } },
    { token: `${user.token}\r\n` },
  );
  expect(await whoAmI(clientFor(kubeconfig))).toBe('admin');
});

test('KUBECONFIG is a list, in which missing files are skipped and the first definition wins', async () => {
  const folder = folderWith({
    one: kubeconfigText({ cluster, user, namespace: 'first' }),
    two: kubeconfigText({ cluster, user: { token: 'wrong' }, namespace: 'second' }),
  });
  vi.stubEnv('KUBECONFIG', ['missing', 'one', 'two'].map((name) => join(folder, name)).join(delimiter));
  const kube = clientFor(undefined);
  expect([kube.namespace, await whoAmI(kube)]).toEqual(['first', 'admin']);
});

test('an untrusted server is refused, unless the kubeconfig says to skip the check', async () => {
  for (const untrusting of [{ server }, { ...cluster, 'tls-server-name': 'other.example' }]) {
    const error = await failureOf(whoAmI(clientFor(kubeconfigWith({ cluster: untrusting, user }))));
    expect(error).toBeInstanceOf(NetworkError);
    expect(error.message).toContain(`the certificate of ${server} is not trusted`);
  }
  expect(await whoAmI(clientFor(kubeconfigWith({ cluster: { server, 'insecure-skip-tls-verify': true }, user })))).toBe(
    'admin',
  );
});

test('a wrong token names the server', async () => {
  const error = await failureOf(whoAmI(clientFor(kubeconfigWith({ cluster, user: { token: 'wrong' } }))));
  expect(error).toMatchObject({ code: 401, message: `${server} does not accept the credentials: Unauthorized` });
});

test.each([
  [{ cluster: {} }, 'cluster "k": it has no server'],
  [{ cluster: { server: 'localhost:6443' } }, 'cluster "k": its server must be a URL'],
  [{ cluster: { server, 'certificate-authority': 'absent' } }, 'cluster "k": cannot read its certificate-authority'],
  [{ cluster, user: { token: 'two\nlines' } }, 'user "u": its token must be one line of ASCII'],
  [{ cluster, user: { 'client-certificate-data': btoa(cert) } }, 'user "u": it needs both'],
  [
    { cluster, user: { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(cert) } },
    'user "u": its client-certificate and client-key are not',
  ],
  [{ cluster, user: { ...user, 'as-groups': ['a'] } }, 'user "u": to impersonate a group or uid, name a user too'],
  [{ cluster, user: { ...user, exec: {} } }, 'user "u": keelson does not support "exec"'],
])('a broken kubeconfig names the file and the entry: %#', (entries, message) => {
  const kubeconfig = kubeconfigWith(entries);
  expect(() => createClient({ kubeconfig })).toThrow(ConfigError);
  expect(() => createClient({ kubeconfig })).toThrow(`${kubeconfig}: ${message}`);
});

test('a missing file or context is named', () => {
  expect(() => createClient({ kubeconfig: join(folderWith(), 'absent') })).toThrow(
    'absent: cannot read this kubeconfig: no such file',
  );
  expect(() => createClient({ kubeconfig: kubeconfigWith({ cluster }), context: 'mian' })).toThrow(
    'no context "mian"; did you mean "main"?',
  );
});

test('the text of a kubeconfig, given for its path, is not printed', () => {
  const text = kubeconfigText({ cluster, user });
  vi.stubEnv('KUBECONFIG', text);
  for (const kubeconfig of [undefined, text, btoa(text)]) {
    expect(() => createClient({ kubeconfig })).toThrow(
      /^[\w ]+ seems to hold the text of a kubeconfig, but must be the path of one$/,
    );
  }
});

test('a rotated token file is read again, and a failed read keeps the last token', async () => {
  const kubeconfig = kubeconfigWith({ cluster, user: { tokenFile: 'token' } }, { token: 'expired' });
  const kube = clientFor(kubeconfig);
  await expect(whoAmI(kube)).rejects.toThrow('Unauthorized');
  for (const [minutes, token] of [
    [2, user.token],
    [4, ''],
  ]) {
    writeFileSync(join(kubeconfig, '../token'), token);
    vi.spyOn(performance, 'now').mockReturnValue(process.uptime() * 1000 + minutes * 60_000);
    expect(await whoAmI(kube)).toBe('admin');
  }
});
