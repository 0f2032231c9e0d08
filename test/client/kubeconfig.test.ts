import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { inspect } from 'node:util';

import { afterEach, expect, inject, test, vi } from 'vitest';

import { ConfigError, createClient, listContexts, NetworkError } from '../../src/entry/index.js';
import { TokenRequest } from '../../src/kinds/authentication.k8s.io/v1.js';
import { ServiceAccount } from '../../src/kinds/core/v1.js';
import { parse } from '../../src/yaml/parse.js';
import {
  adminEntries,
  clientFor,
  failureOf,
  freshClient,
  identityOf,
  kubeconfigText,
  kubeconfigWith,
  whoAmI,
} from '../support/cluster.js';
import { folderWith } from '../support/files.js';
import { Secret } from '../support/objects.js';

const { cluster, user } = adminEntries();
const { server } = cluster;
const { cert, key } = inject('userCertificate');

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

test('F30: KUBECONFIG is a list, in which missing files are skipped and the first definition wins', async () => {
  const folder = folderWith({
    one: kubeconfigText({ cluster, user, namespace: 'first' }),
    two: kubeconfigText({
      cluster: { server: 'https://jo:secret@other.test' },
      user: { token: 'wrong' },
      namespace: 'second',
    }).replaceAll('main', 'extra'),
  });
  vi.stubEnv('KUBECONFIG', ['missing', 'one', 'two'].map((name) => join(folder, name)).join(delimiter));
  const kube = clientFor(undefined);
  expect([kube.namespace, await whoAmI(kube)]).toEqual(['first', 'admin']);
  expect(listContexts()).toEqual([
    { name: 'extra', current: false, cluster: 'k', user: 'u', namespace: 'second', server },
    { name: 'main', current: true, cluster: 'k', user: 'u', namespace: 'first', server },
  ]);
  expect(listContexts({ kubeconfig: join(folder, 'two') })[0].server).toBe('https://other.test');
});

test('F31: the kubeconfig impersonates, and `with` replaces whom', async () => {
  const jo = { as: 'jo', 'as-uid': '7', 'as-groups': ['dev', 'équipe'], 'as-user-extra': { 'a.test/b': ['c', 'd'] } };
  const kube = clientFor(kubeconfigWith({ cluster, user: { ...user, ...jo } }));
  expect(await identityOf(kube)).toEqual({
    username: 'jo',
    uid: '7',
    groups: ['dev', 'équipe', 'system:authenticated'],
    extra: { 'a.test/b': ['c', 'd'] },
  });
  expect(await failureOf(kube.list(Secret))).toMatchObject({ reason: 'Forbidden' });
  expect(await identityOf(kube.with({ as: 'al' }).with({ namespace: 'x' }))).toEqual({
    username: 'al',
    groups: ['system:authenticated'],
  });
  expect(await whoAmI(kube)).toBe('jo');
  for (const as of ['', ' ', { groups: ['dev'] }]) expect(() => kube.with({ as })).toThrow('it names no user');
});

test('a kubeconfig object, or a bare server and token, may be given in code', async () => {
  const ca = readFileSync(cluster['certificate-authority'], 'utf8');
  const tokens = ['expired', user.token];
  const clients = [
    clientFor(parse(kubeconfigText({ cluster, user }))),
    clientFor(undefined, { server, ca, token: user.token }),
    clientFor(undefined, { server, ca, token: async () => (tokens.length > 1 ? tokens.shift() : tokens[0]) }),
  ];
  for (const kube of clients) {
    expect(await whoAmI(kube)).toBe('admin');
    expect(inspect(kube, { depth: null, showHidden: true }) + JSON.stringify(kube)).not.toContain(user.token);
  }
  expect(() => createClient({ token: 't' })).toThrow('token and ca go with server');
  expect(() => createClient({ server, context: 'c' })).toThrow('give only one of');
});

test('in a Pod it uses the service account, and takes up the token that the kubelet rotates', async () => {
  const admin = await freshClient();
  const issue = async (name) => {
    await admin.create(ServiceAccount({ metadata: { name } }));
    return (await admin.create(TokenRequest({ metadata: { name }, spec: { audiences: [] } }))).status.token;
  };
  const directory = folderWith({
    'ca.crt': readFileSync(cluster['certificate-authority']),
    token: await issue('first'),
    namespace: admin.namespace,
  });
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '');
  expect(() => createClient({ inCluster: { directory } })).toThrow('this is not a Pod');
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
  vi.stubEnv('KUBERNETES_SERVICE_PORT', new URL(server).port);
  vi.stubEnv('POD_NAMESPACE', '');
  const kube = clientFor(undefined, { inCluster: { directory } });
  expect(await whoAmI(kube)).toBe(`system:serviceaccount:${kube.namespace}:first`);
  writeFileSync(join(directory, 'token'), await issue('second'));
  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 61_000);
  expect(await whoAmI(kube)).toBe(`system:serviceaccount:${kube.namespace}:second`);
});

test('an untrusted server is refused, unless the kubeconfig says to skip the check', async () => {
  const cases = [
    [{ server }, 'no authority that this machine trusts signed it'],
    [{ server, 'certificate-authority-data': btoa(cert) }, 'the configured certificate-authority did not sign it'],
    [{ ...cluster, 'tls-server-name': 'other.test' }, /it is for .*kubernetes.*, and not for other.test/],
  ];
  for (const [untrusting, cause] of cases) {
    const error = await failureOf(whoAmI(clientFor(kubeconfigWith({ cluster: untrusting, user }))));
    expect(error).toBeInstanceOf(NetworkError);
    expect(error.message).toContain(`the certificate of ${server} is not trusted`);
    expect(error.message).toMatch(cause);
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
  [{ cluster: { server: 'ftp://localhost:6443' } }, 'cluster "k": its server must be a URL'],
  [{ cluster: { server, 'certificate-authority': 'absent' } }, 'cluster "k": cannot read its certificate-authority'],
  [{ cluster, user: { token: 'two\nlines' } }, 'user "u": its token must be one line of ASCII'],
  [{ cluster, user: { 'client-certificate-data': btoa(cert) } }, 'user "u": it needs both'],
  [
    { cluster, user: { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(cert) } },
    'user "u": its client-certificate and client-key are not',
  ],
  [{ cluster, user: { ...user, 'as-groups': ['a'] } }, 'user "u": to impersonate a group or uid, name a user too'],
  [{ cluster, user: { exec: {} } }, 'user "u": exec: it has no command'],
  [{ cluster, user: { exec: { command: 'a', apiVersion: 'v1alpha1' } } }, 'user "u": exec: its apiVersion must be'],
  [{ cluster, user: { ...user, username: 'jo' } }, 'user "u": it has both a token and a username'],
  [
    { cluster, user: { 'auth-provider': { name: 'gcp' } } },
    'user "u": auth-provider: kubectl and keelson support only oidc, and not "gcp"; use the exec plugin gke-',
  ],
  [{ cluster: { ...cluster, 'proxy-url': 'ftp://jo:secret@proxy' } }, 'cluster "k": its proxy-url must start with'],
  [{ cluster: { ...cluster, 'insecure-skip-tls-verify': true } }, 'cluster "k": it has both'],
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

test('a token file is read again after a refusal, and a failed read keeps the last token', async () => {
  const kubeconfig = kubeconfigWith({ cluster, user: { tokenFile: 'token' } }, { token: 'expired' });
  const kube = clientFor(kubeconfig);
  await expect(whoAmI(kube)).rejects.toThrow('Unauthorized');
  writeFileSync(join(kubeconfig, '../token'), user.token);
  expect(await whoAmI(kube)).toBe('admin');
  writeFileSync(join(kubeconfig, '../token'), '');
  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 61_000);
  expect(await whoAmI(kube)).toBe('admin');
});

test("with no certificate-authority, the machine's are trusted", async () => {
  vi.stubEnv('SSL_CERT_FILE', cluster['certificate-authority']);
  expect(await whoAmI(clientFor(kubeconfigWith({ cluster: { server }, user })))).toBe('admin');
});

test('a token given in code is not dropped in silence', () => {
  expect(() => createClient({ server: '127.0.0.1:6443', token: 'a' })).toThrow(
    'only to a server that starts with https://',
  );
});

test('of several documents in a kubeconfig, the first counts, as with kubectl', async () => {
  const kubeconfig = kubeconfigWith({ cluster, user });
  writeFileSync(kubeconfig, `${readFileSync(kubeconfig, 'utf8')}\n---\ncurrent-context: other\n`);
  expect(await whoAmI(clientFor(kubeconfig))).toBe('admin');
});
